"""A cloud that makes nothing real and runs no code, for rehearsals and tests."""
