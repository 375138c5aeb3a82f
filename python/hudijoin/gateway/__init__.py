"""The JVM, and the connection to it."""
