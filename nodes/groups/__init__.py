"""Groups of nodes, references to nodes, and settings in layers."""
