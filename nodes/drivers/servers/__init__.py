"""Existing machines, which stacks lease."""
