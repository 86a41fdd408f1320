"""Amazon Bedrock: its jobs, their rules, and its datasets as a source and a destination."""
