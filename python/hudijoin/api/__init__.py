"""What users describe: sources, streams and the job."""
