import uuid

from nodes.control.models import MadeImage
from project.networks.models import Role

PAGES = {
    "node-act": (Role.OPERATOR, Role.OPERATOR, ""),
    "node-forget": (None, Role.OPERATOR, ""),
    "images": (Role.VIEWER, None, ""),
    "image-remove": (Role.OPERATOR, Role.OPERATOR, "made_image"),
    "discover": (Role.OPERATOR, None, ""),
    "discovered": (Role.OPERATOR, Role.OPERATOR, "provider"),
    "take-in": (None, Role.OPERATOR, "provider"),
}
ACTIONS = ("start", "stop", "reboot", "image", "destroy", "forget")
PROVIDER = "networks/{network}/providers/{provider}"
BODIES = {
    **{
        ("POST", f"networks/{{network}}/actions/{action}"): ({"references": ["all"]}, 403)
        for action in ACTIONS
    },
    ("POST", f"{PROVIDER}/take-in"): ({"machines": ["web"]}, 403),
}


def things(yard):
    made = MadeImage.objects.create(provider=yard.provider, name="golden", job_id=uuid.uuid4())
    return {"made_image": made.id, "image": made.name, "provider": yard.provider.name}
