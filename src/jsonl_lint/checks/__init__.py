"""The engine, its runner, and the rules that serve every format."""
