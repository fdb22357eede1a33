"""State files in Salt's format, which say what should exist."""
