"""How Stackyard reaches the nodes of a cloud that it is outside of."""
