"""What all pages share: the guard, live updates and paging."""
