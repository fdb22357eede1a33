"""One template model and one evaluator under every dialect. Pure: no Django, no I/O."""
