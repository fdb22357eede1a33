"""Keeping a site alive: backups, the doctor, health and metrics, and pruning."""
