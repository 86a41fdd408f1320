"""JSON and JSON Lines: reading, explaining faults, locating key paths, and writing."""
