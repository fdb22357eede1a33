from django.db import models

from project.vault import EncryptedField


class SimulatedThing(models.Model):
    """The simulator's own record. No key joins it to the engine's, and no commit is shared."""

    id = models.CharField(primary_key=True, max_length=60)
    account = models.CharField(max_length=32)
    kind = models.CharField(max_length=30)
    marker = models.CharField(max_length=32, db_index=True)
    spec = EncryptedField()
    facts = EncryptedField(default=dict)
    busy_until = models.FloatField(default=0)
    deleting = models.BooleanField(default=False)
    failure = models.TextField(blank=True)

    class Meta:
        # With an index of accounts, SQLite would prefer that to the one of ids, markers or holds.
        indexes = [
            models.Index(fields=["busy_until"], condition=models.Q(deleting=True), name="going")
        ]

    def __str__(self) -> str:
        return self.id


class SimulatedHold(models.Model):
    """A thing's claim to something unique, or its use of another thing."""

    holder = models.ForeignKey(SimulatedThing, models.CASCADE, related_name="holds")
    digest = models.CharField(max_length=64, db_index=True)
    exclusive = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["digest"], condition=models.Q(exclusive=True), name="one_claimant"
            )
        ]

    def __str__(self) -> str:
        return self.digest


class SimulatedFaultCount(models.Model):
    key = models.CharField(primary_key=True, max_length=64)
    count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.key
