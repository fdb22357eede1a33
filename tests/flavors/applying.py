from nodes.flavors import actions, reading
from project.jobs.models import Job


def results(yard, done):
    return actions.outcomes(yard.finish(done)) if isinstance(done, Job) else done


def apply(yard, text, provider=None, test=False):
    entries = reading.read("flavors.yaml", text.encode())
    return results(yard, actions.apply(yard.access, entries, provider, test=test))
