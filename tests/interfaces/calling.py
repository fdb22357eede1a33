import json

from django.contrib.auth.models import User
from django.test import Client

from project.jobs.models import Job
from project.networks import tokens


class Caller:
    """Calls the API with a token. A path is within the test network, unless it starts with /."""

    def __init__(self, yard, role=None, token=None):
        self.yard = yard
        if token is None:
            self.user = User.objects.create(username=role.word)
            yard.network.members.create(user=self.user, role=role)
            token = tokens.create(self.user, days=10)
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def __call__(self, method, path, body=None, status=200):
        url = f"/api/v1{path}" if path.startswith("/") else f"/api/v1/networks/test/{path}"
        data = "" if body is None else json.dumps(body)
        answer = self.client.generic(method, url, data, "application/json")
        assert answer.status_code == status, answer.content
        return answer.json() if status == 200 else answer.json()["error"]

    def items(self, path):
        """One a page, so that every list that a test reads is paged too."""
        found, after = [], ""
        while after is not None:
            page = self("GET", f"{path}{'&' if '?' in path else '?'}limit=1&after={after}")
            found, after = found + page["items"], page["next"]
        return found

    def run(self, method, path, body=None):
        job = self.yard.finish(Job.objects.get(id=self(method, path, body)["job"]["id"]))
        return self("GET", f"/jobs/{job.id}")
