from django.contrib.auth.models import User

from project.networks import invitations
from project.networks.models import Role

VIEWER, OPERATOR, ADMIN = Role
PAGES = {
    "invitations": (ADMIN, ADMIN, ""),
    "invitation-revoke": (None, ADMIN, "invitation"),
}
NETWORK = "networks/{network}"
BODIES = {
    ("PUT", f"{NETWORK}/members/{{username}}"): ({"role": "admin"}, 403),
    ("GET", f"{NETWORK}/invitations"): (None, 403),
    ("POST", f"{NETWORK}/invitations"): ({"role": "admin"}, 403),
    ("GET", f"{NETWORK}/audit"): (None, 403),
}


def things(yard):
    yard.network.members.create(user=User.objects.create(username="teammate"))
    return {"username": "teammate", "invitation": invitations.create(yard.access, VIEWER)[0].pk}
