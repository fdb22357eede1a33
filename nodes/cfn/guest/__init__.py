"""Runs on nodes, with the standard library of Python 3.6. That is why annotations are quoted."""
