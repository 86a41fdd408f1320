"""The library's entry points, and the tables of readers and writers."""
