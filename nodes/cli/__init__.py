"""What the commands that run jobs on providers and nodes share."""
