PAGES = {}
FLAVORS = "networks/{network}/flavors"
BODIES = {
    ("GET", f"{FLAVORS}/export"): (None, 403),
    ("GET", f"{FLAVORS}/jobs/{{uuidstr:job_id}}"): (None, 403),
    ("POST", f"{FLAVORS}/apply"): ({"file": "g1: {ram: 1, vcpus: 1}"}, 403),
    ("POST", f"{FLAVORS}/discover"): ({"provider": "simulator"}, 403),
    ("POST", f"{FLAVORS}/publish"): ({"provider": "simulator", "flavors": ["m1.tiny"]}, 403),
}


def things(yard):
    return {}
