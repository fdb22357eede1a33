from django.dispatch import Signal

prepared = Signal()
"""The database is migrated, and has its first administrator and the network `default`.

Sent after migrations were applied and at each `up`, so a receiver must be safe to repeat.
"""
