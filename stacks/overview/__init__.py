"""What needs a person in a network, and search across it."""
