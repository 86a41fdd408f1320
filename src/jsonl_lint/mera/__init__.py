"""MERA: its folders, their rules and documentation, and its questions as a source and a destination."""
