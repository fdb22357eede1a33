"""What every command shares: verbs, and lines for people."""
