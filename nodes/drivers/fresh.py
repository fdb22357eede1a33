"""What a node that starts from another's image must not inherit from Stackyard."""

from typing import Final

from nodes.drivers.kinds import Server

LEFT_BEHIND: Final = (
    "/var/lib/stackyard /var/lib/stackyard-signals/* /opt/stackyard/cfn/id"
    " /opt/stackyard/cfn/tools.zip /etc/stackyard"
)
"""As words for a shell."""

# cloud-init runs this at every start, and itself renews the host keys of a new instance.
_AT_FIRST_START: Final = f"""#!/bin/sh
for earlier in /var/lib/cloud/instances/*; do
    [ "${{earlier##*/}}" != "${{INSTANCE_ID:?}}" ] || continue
    rm -rf {LEFT_BEHIND} "$earlier"
    truncate -cs 0 /var/log/cloud-init-output.log
done
"""


def afresh(spec: Server) -> Server:
    """For a cloud, whose images cannot be edited: the new node clears up before its user data."""
    return spec.model_copy(update={"preparation": _AT_FIRST_START + spec.preparation})
