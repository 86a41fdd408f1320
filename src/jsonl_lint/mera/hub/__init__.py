"""The layout that is uploaded to the Hugging Face Hub."""
