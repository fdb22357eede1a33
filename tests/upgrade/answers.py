"""What the API says of the stored things, and whether a later version still says it."""

from tests.upgrade.calls import NETWORK, call

OF_THE_NETWORK = """
    members invitations access-keys keys providers volumes addresses images flavors nodes
    inventory groups settings settings?group=web settings?node=web-1 attachments definition
    machines/rack profiles provisioning batches states stacks jobs catalog catalog/ours/versions/1
    stacks/heat/revisions/1/diff/2 stacks/heat/drift
"""
OF_EACH = {
    "providers": "providers/{name} providers/{name}/aliases",
    "nodes": "nodes/{name} provisioning/nodes/{name}",
    "profiles": "profiles/{name}",
    "batches": "batches/{id}",
    "states": "states/{id}",
    "stacks": "stacks/{name}?reveal=true stacks/{name}/events stacks/{name}/revisions "
    "stacks/{name}/template",
}
CHANGING = {"expires_at", "last_used_at"}


def at_rest(site):
    """With `web` alone no job moves on and nothing is pruned, however old the data is."""
    return site.process("web", "web", "--port", site.port, "--signals", ready=["Listening"])


def paths(site):
    """The audit trail is last, since to reveal a secret adds to it. So compare it first."""
    inside = OF_THE_NETWORK.split()
    for listing, patterns in OF_EACH.items():
        for item in call(site, "GET", listing)["items"]:
            inside += patterns.format_map(item).split()
    inside.append("audit")
    jobs = [f"jobs/{job['id']}" for job in call(site, "GET", "jobs")["items"]]
    return ["networks", "tokens", *jobs, *(f"networks/{NETWORK}/{path}" for path in inside)]


def ask(site, path):
    answer = site.api("GET", path)
    assert answer.ok, f"{path}: {answer.text}"
    return answer.json() if "json" in answer.headers["Content-Type"] else answer.text


def differences(old, new, where):
    """A key that is new is none."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - CHANGING:
            yield from differences(old[key], new.get(key, "(gone)"), f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where}[{index}]")
    elif old != new:
        yield f"{where}: was {old!r}, is {new!r}"
