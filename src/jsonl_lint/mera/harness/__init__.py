"""The task that lm-evaluation-harness runs."""
