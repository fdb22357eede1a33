"""A handler for each kind. Most only keep a record, from which the nodes are then wired."""
