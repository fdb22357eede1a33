"""A stack with secrets, for sites that run as real processes."""

import json

from project.site import keys
from tests.fixtures.templates import attr, param, server
from tests.fixtures.yard import hot


def template(servers=1):
    resources = {f"web{n}": server(f"web{n}") for n in range(servers)}
    return hot(
        resources | {"made": {"type": "OS::Heat::RandomString"}},
        parameters={"password": {"type": "string", "hidden": True, "default": "correct horse"}},
        outputs={"given": {"value": param("password")}, "made": {"value": attr("made", "value")}},
    )


def deploy(site, servers=1):
    """Returns the revealed outputs."""
    (file := site.folder / "shop.json").write_text(json.dumps(template(servers)))
    options = ["--provider", "simulator", "--yes", "--reveal"]
    return site.json("stack", "deploy", "shop", file, *options)["outputs"]


def new_keys():
    return dict(line.split("=", 1) for line in keys.new_variables().splitlines())


def refusal(site, *arguments, **environment):
    result = site.command(*arguments, check=False, **environment)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result.stderr


def examined(site, *options, **environment):
    """The doctor's worst status for each check. Its exit status must agree."""
    result = site.command("doctor", "--json", *options, check=False, **environment)
    checks = json.loads(result.stdout)["checks"]
    assert all(each["mend"] for each in checks if each["status"] in ("fault", "warning"))
    assert not any("itself failed" in each["finding"] for each in checks), checks
    order = ["skipped", "ok", "warning", "fault"]
    checks.sort(key=lambda each: order.index(each["status"]))
    assert result.returncode == (checks[-1]["status"] == "fault")
    return {each["check"]: each["status"] for each in checks}


def faults(site, **environment):
    return {check for check, status in examined(site, **environment).items() if status == "fault"}
