"""Reaches a job that runs, without a JVM."""
