"""Frozen values that the verbs of a job return."""
