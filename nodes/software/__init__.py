"""Runs a script, a playbook or a manifest on a node, once, whatever happens to the worker."""
