"""A network's admin, who is no site administrator, at the pages and at the API.

Each method gives a thing to Stackyard, lets the jobs run, and returns all that was said.
"""

import base64
import json
import uuid

import yaml

from project.jobs.models import Job
from project.networks import tokens
from tests.pages.visitor import file


def new_name():
    return f"n{uuid.uuid4().hex[:8]}"


class Door:
    def __init__(self, visitor):
        self.visitor, self.yard = visitor, visitor.yard

    def after_jobs(self, said):
        jobs = [self.yard.finish(each) for each in Job.objects.active().order_by("created_at")]
        told = [(job.error, job.result, self.yard.events(job)) for job in jobs]
        return f"{said} {told} {[list(job.results.values()) for job in jobs]}"

    def define(self, **sections):
        return self.network(yaml.safe_dump({"stackyard_network": 1, **sections}))


class Pages(Door):
    def send(self, path, data):
        return self.after_jobs(self.visitor.post(path, data))

    def provider(self, driver, settings):
        fields = {f"setting-{name}": value for name, value in settings.items()}
        return self.send(f"providers/~new/{driver}/", {"name": new_name(), "test": "", **fields})

    def machines(self, source, **sign_in):
        usual = {"format": "auto", "port": 22, "user": "ops", "key": "default", "add": ""}
        return self.send("nodes/~import/", usual | {"source": source, **sign_in})

    def login(self, node, **sign_in):
        usual = {"user": "ops", "key": "default"}
        return self.send(f"nodes/{node.id}/sign-in/edit/", usual | sign_in)

    def repository(self, **remote):
        return self.send("provisioning/source/?name=project", {"name": "project", **remote})

    def source(self, name, data):
        fields = {"name": "project", "archive": file(name, data)}
        return self.send("provisioning/source/?name=project", fields)

    def run_list(self, path):
        return self.send("provisioning/run-list/", {"group": "web", "paths": path})

    def template(self, text, environment=None):
        return self.visitor.upload(
            {"a.yaml": text} | ({"e.yaml": environment} if environment else {})
        )

    def archive(self, data):
        return self.visitor.upload({"a.zip": data})

    def states(self, text):
        return self.send("states/", {"text": text})

    def network(self, text):
        said = self.visitor.post("settings/import/", {"file": file("n.yaml", text)})
        if ticket := self.visitor.response.context.get("ticket"):
            return self.send("settings/import/apply/", {"ticket": ticket})
        return said


class Api(Door):
    def __init__(self, visitor):
        super().__init__(visitor)
        self.headers = {"Authorization": f"Bearer {tokens.create(visitor.user)}"}

    def send(self, method, path, **body):
        url = f"/api/v1/networks/{self.yard.network}/{path}"
        answer = self.visitor.client.generic(
            method, url, json.dumps(body), "application/json", headers=self.headers
        )
        return self.after_jobs(answer.json())

    def provider(self, driver, settings):
        return self.send("POST", "providers", name=new_name(), driver=driver, settings=settings)

    def machines(self, source, **sign_in):
        usual = {"user": "ops", "key": "default"}
        return self.send("POST", "machines", source=source, **usual | sign_in)

    def login(self, node, **sign_in):
        said = self.send("PUT", f"machines/{node.name}/login", **sign_in)
        return said + self.send("POST", f"machines/{node.name}/test")

    def repository(self, **remote):
        return self.send("PUT", "provisioning/sources/project/git", **remote)

    def source(self, name, data):
        files = {name: base64.b64encode(data).decode()}
        return self.send("PUT", "provisioning/sources/project/files", files_base64=files)

    def run_list(self, path):
        return self.send("PUT", "provisioning/run-lists/web", files=[path])

    def template(self, text, environment=None):
        return self._deploy(template=text, environment=environment)

    def archive(self, data):
        return self._deploy(archive=base64.b64encode(data).decode())

    def _deploy(self, **body):
        return self.send("PUT", f"stacks/{new_name()}", provider="simulator", **body)

    def states(self, text):
        return self.send("POST", "states", content=text)

    def network(self, text):
        return self.send("PUT", "definition", definition=text)
