from django.contrib.auth.models import User

from project.networks.models import Role
from stacks.cloudformation.models import AccessKey

PAGES = {
    "access-keys": (Role.VIEWER, None, ""),
    "access-key-new": (Role.OPERATOR, Role.OPERATOR, ""),
    "access-key-revoke": (None, Role.ADMIN, "cloudformation_key"),  # It is somebody else's.
}
BODIES = {}


def things(yard):
    user = User.objects.create_user("key-holder")
    key = AccessKey.objects.create(id="SYAKTEST", secret="s", user=user, provider=yard.provider)
    return {"cloudformation_key": key.pk, "access_key": key.pk}
