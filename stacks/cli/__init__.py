"""What the commands share: their shape, their inputs, and how they show and follow work."""
