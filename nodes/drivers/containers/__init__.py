"""Nodes as containers on this machine. `docs/containers.md` explains the parts."""
