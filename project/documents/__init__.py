"""YAML and JSON with positions, diagnostics and size limits. Pure: no Django, no I/O."""
