from django.db import models

from project.vault import EncryptedField


class Installation(models.Model):
    """One row, which every process reads at its start."""

    # Every key that has ever encrypted here. A process that can decrypt the list has the right
    # key, and can then read what a process with an outdated one wrote after a rotation.
    keys = EncryptedField()
    # The migrations that were there when the last preparation came to its end.
    migrations = models.JSONField(default=list)
    # Set with the restored data, so that no worker sees its jobs before they are ended.
    just_restored = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "This installation"
