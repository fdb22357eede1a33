"""A terminal on a node, in the browser."""
