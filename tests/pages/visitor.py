"""A signed-in person with no JavaScript, whose jobs run in the test's own thread."""

import html
import re
from urllib.parse import urljoin

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from project.jobs.models import Job
from project.networks.models import Role
from tests.fixtures.yard import as_bytes


def file(name, content):
    return SimpleUploadedFile(name, as_bytes(content))


class Visitor:
    def __init__(self, yard, name, role=None, **user):
        self.yard, self.client = yard, Client()
        self.user = User.objects.create_user(name, **user)
        if role:
            yard.network.members.create(user=self.user, role=role)
        self.client.force_login(self.user)
        self.home = self.url = f"/n/{yard.network}/"

    def get(self, path):
        """`path` is below the network's own, unless it starts with a slash."""
        return self._land(self.client.get(urljoin(self.home, path), follow=True))

    def post(self, path=None, data=None):
        """Without a path, to the page that is open."""
        url = urljoin(self.home, path or self.url)
        headers = {"Referer": f"http://testserver{self.url}"}
        return self._land(self.client.post(url, data or {}, follow=True, headers=headers))

    def settle(self):
        """Runs the jobs that wait, and reloads."""
        for job in Job.objects.active().order_by("created_at"):
            self.yard.finish(job)
        return self.get(self.url)

    def upload(self, files, path="stacks/~new/"):
        return self.post(path, {"files": [file(*each) for each in files.items()]})

    def plan(self, values=None, **fields):
        """Sends the parameters' form."""
        parameters = {f"parameter-{name}": value for name, value in (values or {}).items()}
        self.post(data={"name": "app", **fields, **parameters})
        return self.settle() if "~plans" in self.url else self.text

    def deploy(self, **fields):
        """Presses the plan's button."""
        self.post(f"{self.url}deploy/", fields)
        return self.settle() if Job.objects.active().exists() else self.text

    def _land(self, response):
        self.response, self.html = response, response.content.decode()
        request = response.wsgi_request
        self.url = request.get_full_path()
        self.text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())
        return self.text


@pytest.fixture
def admin(yard):
    return Visitor(yard, "owner", Role.ADMIN)


@pytest.fixture
def operator(yard):
    return Visitor(yard, "operator", Role.OPERATOR)


@pytest.fixture
def viewer(yard):
    return Visitor(yard, "viewer", Role.VIEWER)
