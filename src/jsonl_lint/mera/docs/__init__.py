"""A folder's built documentation."""
