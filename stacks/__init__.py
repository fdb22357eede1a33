"""Templates, and the stacks that are built from them."""
