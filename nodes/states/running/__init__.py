"""What the states do: each observes, decides and, unless it is a test, acts."""
