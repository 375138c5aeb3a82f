"""Seeded workloads, which the tests run briefly and the scripts at full size."""
