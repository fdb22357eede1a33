"""Signals from nodes: the listener that takes them, and the wait that counts them."""
