"""Workloads that measure what something costs."""
