"""What a deploy keeps of the files that it is sent, and what viewers see of them."""

import json

import pytest

from project.jobs.models import Job
from project.networks.models import Role
from stacks.language.library import Library
from tests.fixtures.templates import attr, cfn, outputs, param, resource, value, volume
from tests.fixtures.yard import hot
from tests.interfaces.calling import Caller
from tests.pages.visitor import Visitor

APP = "stacks/app"
SPARE = {"prod.yaml": "parameters: {word: planted}", ".env": "KEY=planted"}
MOTD = json.dumps(hot(outputs=outputs(text={"get_file": "motd"})))
INNER = json.dumps(cfn(V={"Type": "OS::Heat::None"}))
FILES = {"motd": "hello", "motd.yaml": MOTD, "lib/inner.yaml": INNER, **SPARE}


def aws_stack(url):
    return {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": url}}


def naming(name, **resources):
    parameters = {"name": {"type": "string", "default": name}}
    return hot(resources, parameters=parameters)


@pytest.fixture
def api(yard):
    return Caller(yard, Role.OPERATOR)


def seen_by_a_viewer(yard):
    api, visitor = Caller(yard, Role.VIEWER), Visitor(yard, "visitor", Role.VIEWER)
    paths = [APP + each for each in ("", "/template", "/events", "/graph", "/revisions")]
    paths += [f"{APP}/revisions/1/diff/2", *(f"/jobs/{job.id}" for job in Job.objects.all())]
    seen = {path: json.dumps(api("GET", path)) for path in paths}
    pages = ["", "events/", "graph/", "revisions/diff/?old=1&new=2"]
    for page in [*pages, *(f"template/?file={number}" for number in range(6))]:
        visitor.get(f"{APP}/{page}")
        assert visitor.response.status_code == 200
        seen[f"page {page}"] = visitor.html
    return seen


@pytest.mark.parametrize(
    ("template", "named"),
    [
        (MOTD, {"motd"}),
        (cfn(N=aws_stack("lib/inner.yaml")), {"lib/inner.yaml"}),
        (
            hot({"n": resource("OS::Heat::Stack", {"template": {"get_file": "motd.yaml"}})}),
            {"motd.yaml", "motd"},
        ),
    ],
)
def test_only_named_files_are_stored(yard, api, template, named):
    body = {"template": template, "files": FILES}
    assert api.run("PUT", APP, body)["error"] == ""
    assert set(yard.stack().revision.bundle.open().files) == {"(template)", *named}
    assert api("GET", f"/jobs/{api.run('POST', f'{APP}/plan', body)['id']}/diff")["lines"] == []


@pytest.mark.parametrize(
    "template",
    [
        naming("motd", v=value({"get_file": param("name")})),
        naming("motd", n=value(param("name")), v=value({"get_file": attr("n", "value")})),
        naming("lib/inner.yaml", n=resource(aws_stack("")["Type"], {"TemplateURL": param("name")})),
        hot({"n": resource("OS::Heat::Stack", {"template": MOTD})}),
    ],
)
def test_a_file_whose_name_is_computed_is_kept_and_the_rest_is_not_shown(yard, api, template):
    yard.deploy(hot())
    body = {"template": template, "files": FILES}
    assert api.run("PUT", APP, body)["error"] == ""
    assert api("GET", f"/jobs/{api.run('POST', f'{APP}/plan', body)['id']}/diff")["lines"] == []
    assert [where for where, text in seen_by_a_viewer(yard).items() if "planted" in text] == []
    assert api("GET", f"{APP}/template?reveal=true")["files"]["motd"] == "hello"


def test_the_page_keeps_a_file_that_a_parameter_names(yard):
    operator = Visitor(yard, "visitor", Role.OPERATOR)
    template = naming("motd") | {"outputs": outputs(text={"get_file": param("name")})}
    operator.upload({"main.yaml": template, "motd": "hello"})
    operator.plan({"name": "motd"})
    operator.deploy()
    assert yard.outputs() == {"text": "hello"}


@pytest.mark.parametrize("files", [{}, SPARE])
def test_a_request_reads_its_template_once(api, monkeypatch, files):
    loads, load = [], Library._load
    monkeypatch.setattr(Library, "_load", lambda *given: loads.append(load(*given)))
    api("PUT", APP, {"template": hot(), "files": files})
    assert len(loads) == 1


@pytest.mark.parametrize(
    "url",
    [
        "https://bob:planted@files.example/n.yaml",
        "https://planted@files.example/n.yaml",
        "https://files.example/n.txt?v=1&sig=planted",
    ],
)
def test_no_viewer_sees_the_credentials_in_a_url(yard, api, url):
    def deploy(inner):
        template = naming(url, n={"type": url}, v=value({"get_file": param("name")}))
        template["outputs"] = outputs(source=param("name"))
        escaped = json.dumps(template, indent=1).replace("&", r"\u0026")
        return api.run("PUT", APP, {"template": escaped, "files": {url: inner}})

    yard.deploy(hot())
    yard.simulate(faults=[{"call": "create", "effect": "refuse"}])
    warned = "heat_template_version: 2021-04-16\nresources: {}\nresources: {}\n"
    assert deploy(warned)["error"] == ""
    assert "files.example" in deploy(json.dumps(hot({"d": volume("d", "big")})))["error"]
    assert deploy(json.dumps(hot({"d": volume("d")})))["status"] == "failed"
    seen = seen_by_a_viewer(yard)
    assert [where for where, text in seen.items() if "planted" in text] == []
    assert "files.example" in seen[f"{APP}/events"]
    assert yard.outputs() == {"source": url}


def test_a_computed_url_that_ends_in_a_files_name_is_masked_too(yard):
    url = {"Fn::Sub": "https://bob:planted@${AWS::Region}.example/lib/inner.yaml?sig=planted"}
    yard.deploy(hot())
    yard.deploy(cfn(N=aws_stack(url)), files={"lib/inner.yaml": INNER})
    assert [where for where, text in seen_by_a_viewer(yard).items() if "planted" in text] == []


def test_a_finding_in_a_file_with_credentials_keeps_its_line(yard):
    url, operator = "https://bob:planted@files.example/n.yaml", Visitor(yard, "v", Role.OPERATOR)
    request = yard.request(hot({"n": {"type": url}}), files={url: hot({"d": volume("d", "big")})})
    yard.plan_of(request)
    page = operator.get(f"stacks/~plans/{Job.objects.get().id}/")
    assert '"size": "big"' in page
    assert "planted" not in operator.html
