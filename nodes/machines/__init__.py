"""Machines that exist already, and how Stackyard signs in to them."""
