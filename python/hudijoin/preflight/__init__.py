"""Looks at MySQL before a job starts."""
