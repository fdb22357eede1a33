"""Providers, nodes and flavors, and the drivers that make things."""
