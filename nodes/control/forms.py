from typing import Any

from django import forms

from nodes.batches.forms import PaceForm
from nodes.groups.forms import ReferencesField
from project.networks.models import Network


class ActionForm(PaceForm):
    action = forms.ChoiceField(
        choices={
            "start": "Start",
            "stop": "Stop",
            "reboot": "Reboot",
            "image": "Make an image",
            "destroy": "Destroy…",
        }
    )
    name = forms.CharField(
        label="Image name",
        required=False,
        help_text="Empty: the node's name and the time. With several nodes, it follows each name.",
    )

    def __init__(self, data: Any, network: Network, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["nodes"] = ReferencesField(network)
        self.order_fields(["nodes", "action", "name"])

    def clean(self) -> dict[str, Any]:
        given = super().clean()
        if given.get("name") and given.get("action") != "image":
            self.add_error("name", "Only an image takes a name.")
        return given
