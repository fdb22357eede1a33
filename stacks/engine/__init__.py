"""Plans the way from what is to a revision, and takes it."""
