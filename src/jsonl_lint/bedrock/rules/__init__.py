"""What Bedrock asks of a dataset."""
