"""What every other package shares: findings, records, examples, settings, and the facts in rules/."""
