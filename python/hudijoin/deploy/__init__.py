"""Starts a job here or on a cluster, and reaches one that runs."""
