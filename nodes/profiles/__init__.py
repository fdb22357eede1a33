"""Named recipes for nodes, which may extend each other."""
