"""The dependency graph of a stack or a plan."""
