from django.db import models

from nodes.models import Node
from project.networks.models import Network

ADDED = "server"
"""The group that every node joins which a person adds."""


class Group(models.Model):
    network = models.ForeignKey(Network, models.CASCADE, related_name="node_groups")
    name = models.CharField(max_length=100)
    holds = models.ManyToManyField("self", symmetrical=False, related_name="held_by", blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["network", "name"], name="one_group_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """No field of the node, which a job stores whole."""

    node = models.ForeignKey(Node, models.CASCADE, related_name="memberships")
    group = models.ForeignKey(Group, models.CASCADE, related_name="memberships")
    position = models.PositiveIntegerField(help_text="Among the node's groups. The last one wins.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["node", "group"], name="once_in_a_group")]

    def __str__(self) -> str:
        return f"{self.node} in {self.group}"
