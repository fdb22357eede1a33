"""SSH to nodes, always with a pinned host key."""
