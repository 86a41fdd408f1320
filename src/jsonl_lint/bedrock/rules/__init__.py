"""Checks that only Bedrock's datasets need."""
