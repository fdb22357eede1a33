"""TOSCA in three layers: `definitions` reads types, `topology` nodes, `translation` writes HOT."""
