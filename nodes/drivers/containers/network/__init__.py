"""How nodes are joined, and kept apart."""
