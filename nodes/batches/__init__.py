"""One errand on many nodes, with the truth about each."""
