"""This installation: its keys, its first start and its processes."""
