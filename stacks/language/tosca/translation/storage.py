"""Volumes, their attachments, and object storage."""

from stacks.language.tosca.definitions.scalars import GIBIBYTE
from stacks.language.tosca.topology.model import COMPUTE, VOLUME, Entity, Node
from stacks.language.tosca.translation.functions import Functions
from stacks.language.tosca.translation.sheet import present, resource_id
from stacks.language.tosca.written import Written


def name_volume(functions: Functions, node: Node) -> None:
    """Each instance of its Compute gets one, unless it exists already."""
    draft, users = functions.draft, _users(node)
    if outside_id := functions.of(node, "volume_id"):
        draft.existing[node] = outside_id
        return
    if len(users) > 1:
        message = f'"{node.name}" is attached to several Computes, but a volume takes only one.'
        draft.whole.obstacles.append(node.place.unsupported(message))
    draft.name_copies(node, max((len(draft.copies.get(each, ())) for each in users), default=1))


def _users(volume: Node) -> set[Node]:
    return {link.source for link in volume.incoming if link.source.type.is_a(COMPUTE)}


def add_volume(functions: Functions, node: Node) -> None:
    draft = functions.draft
    if node in draft.existing:
        functions.size(node, node, "size", GIBIBYTE, quiet=True)
        return
    size = functions.gibibytes(node, "size")
    properties = present(
        size=size and Written(size, node.properties["size"].place),
        **{key: functions.of(node, key) for key in ("snapshot_id", "name", "volume_type")},
    )
    for name in draft.copies[node]:
        draft.add(name, "OS::Cinder::Volume", node, dict(properties))


def add_attachments(functions: Functions, computes: list[Node]) -> None:
    """Each is named after its volume, and after its Compute only if several share the volume."""
    draft = functions.draft
    links = [link for node in computes for link in node.links if link.target.type.is_a(VOLUME)]
    shared = {volume for volume in {link.target for link in links} if len(_users(volume)) > 1}
    for link in links:
        node, volume, relationship = link.source, link.target, link.relationship
        if not relationship.type.is_a("tosca.relationships.AttachesTo"):
            continue
        mountpoint = _mountpoint(functions, node, relationship)
        stem = f"{volume.name}_{node.name}" if volume in shared else volume.name
        for index, server in enumerate(draft.copies[node]):
            name = draft.fresh(f"{stem}_attachment_{index}" if index else f"{stem}_attachment")
            properties = present(
                instance_uuid=resource_id(server),
                volume_id=draft.reference(volume, index),
                mountpoint=mountpoint,
            )
            draft.add(
                name, "OS::Cinder::VolumeAttachment", node, properties
            ).place = relationship.place
            draft.attachments.setdefault(node, []).append(name)


def _mountpoint(functions: Functions, node: Node, relationship: Entity) -> Written | None:
    """TOSCA's location is usually a folder, but a provider takes only the name of a device."""
    location = functions.of(node, "location", relationship)
    device = functions.of(node, "device", relationship)
    path = functions.known(node, relationship, "location", quiet=True)
    if location and type(path) is str and not path.startswith("/dev/"):
        message = "The volume is attached, but an operation must format and mount it."
        functions.draft.shapes.warn(location.place, message)
        if functions.draft.whole.catalogue is not None:
            return device
    return location or device


def add_container(functions: Functions, node: Node) -> None:
    sizes = (functions.size(node, node, key, 1) for key in ("maxsize", "size"))
    quota = next((each for each in list(sizes) if type(each) is int), None)
    properties = present(name=functions.of(node, "name"))
    if quota:
        properties["X-Container-Meta"] = {"Quota-Bytes": quota}
    functions.draft.add(functions.draft.copies[node][0], "OS::Swift::Container", node, properties)
