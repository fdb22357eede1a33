"""Networks: the unit of access, with their members, tokens and audit trail."""
