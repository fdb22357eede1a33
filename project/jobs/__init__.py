"""Background work: leases, the graph runner, and the history of each job."""
