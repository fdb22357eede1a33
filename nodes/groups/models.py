from django.db import models
from django.urls import reverse

from nodes.models import KeyPair, Node, Provider
from project.networks.models import Network
from project.vault import EncryptedBytesField, EncryptedField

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

    def get_absolute_url(self) -> str:
        return reverse("group", args=[self.network.name, self.name])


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


class Layer(models.Model):
    """The settings of a provider, a group or a node. With none of those, of the network."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="layers")
    provider = models.OneToOneField(Provider, models.CASCADE, null=True, related_name="layer")
    group = models.OneToOneField(Group, models.CASCADE, null=True, related_name="layer")
    node = models.OneToOneField(Node, models.CASCADE, null=True, related_name="layer")
    tree = EncryptedField(default=dict, help_text="With the marks of `nodes.groups.marks`.")
    version = models.PositiveIntegerField(default=0, help_text="How often it has changed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["network"],
                condition=models.Q(provider=None, group=None, node=None),
                name="one_network_layer",
            )
        ]

    def __str__(self) -> str:
        return f"settings of {self.node or self.group or self.provider or self.network}"


class Attachment(models.Model):
    """A file or a key pair, for one node or for every node of the network."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="attachments")
    node = models.ForeignKey(Node, models.CASCADE, null=True, related_name="attachments")
    name = models.CharField(max_length=255)
    key_pair = models.ForeignKey(KeyPair, models.CASCADE, null=True, related_name="attachments")
    data = EncryptedBytesField(null=True)
    size = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["node", "name"], name="one_node_attachment"),
            models.UniqueConstraint(
                fields=["network", "name"],
                condition=models.Q(node=None),
                name="one_network_attachment",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Bequest(models.Model):
    """What people had given a stack's server that went before its replacement was begun."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="+")
    owner = models.CharField(max_length=100, db_index=True)
    label = models.TextField()
    given = EncryptedField()
    since = models.DateTimeField(help_text="When the job that left it was asked for.")

    def __str__(self) -> str:
        return f"bequest of {self.label}"
