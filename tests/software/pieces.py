"""Pieces of HOT for software deployments."""

from tests.fixtures.templates import ref, resource


def config(text, group="script", *, outputs=(), **more):
    declared = [each if isinstance(each, dict) else {"name": each} for each in outputs]
    properties = {"group": group, "config": text, "outputs": declared, **more}
    return resource("OS::Heat::SoftwareConfig", properties)


def deployment(config_name, server_name="web", *, keys=None, actions=None, **inputs):
    properties = {"config": ref(config_name), "server": ref(server_name), "input_values": inputs}
    properties |= {"actions": actions} if actions else {}
    return resource("OS::Heat::SoftwareDeployment", properties, **(keys or {}))


def software(name, text, group="script", /, *, outputs=(), server="web", **more):
    return {
        f"{name}_config": config(text, group, outputs=outputs),
        name: deployment(f"{name}_config", server, **more),
    }
