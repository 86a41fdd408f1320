"""Reports, summaries and charts as text."""
