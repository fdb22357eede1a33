"""The editor, and the catalog of a network's own templates."""
