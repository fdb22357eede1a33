"""Adds a node, and bootstraps, seeds and provisions it."""
