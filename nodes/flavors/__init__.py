"""Flavors: their rules, their files, and their way to and from providers."""
