"""Lists of commands and of verbs, for `--help`."""

import shutil
import sys
import textwrap
from collections.abc import Mapping

ABOUT = "Deploys CloudFormation, Heat and TOSCA templates, and runs the nodes. Begin with `up`."
# The commands' help is here, since importing them all to ask for it takes most of a second.
TOPICS = {
    "Stacks": {
        "stack": "Plan, deploy, show and delete stacks.",
        "template": "Check templates, and translate TOSCA.",
        "job": "List, resume and cancel jobs.",
        "provider": "Add, list and set up providers.",
    },
    "Nodes": {
        "node": "List, add and run nodes.",
        "group": "Put nodes in groups.",
        "settings": "Show and change settings and attachments.",
        "provisioning": "Set what nodes are bootstrapped, seeded and provisioned with.",
        "profile": "Keep recipes for nodes, and launch nodes from them.",
        "flavor": "List, apply, export, discover and publish flavors.",
        "state": "Apply state files.",
        "network": "Export and import a network's definition.",
    },
    "Access": {
        "sign-in-link": "Print a link that signs a user in once.",
        "token": "Make, list and revoke tokens for the HTTP API.",
        "access-key": "Make, list and revoke keys for the AWS CLI and boto3.",
        "two-factor": "Turn off two-factor sign-in for a user who is locked out.",
    },
    "Running Stackyard": {
        "up": "Run the dashboard, the workers and all that they need, until Ctrl-C.",
        "web": "Serve the dashboard and the API.",
        "worker": "Run plans, deploys and other jobs.",
        "signals": "Run the listener that takes signals from nodes.",
        "keys": "Make or rotate the keys that encrypt stored secrets.",
        "backup": "Write the database and the keys to one file, while Stackyard runs or not.",
        "restore": "Put a backup in place, on a site that is stopped.",
        "doctor": "Check this installation, and say how to mend what is wrong.",
    },
    "Upkeep (Django's commands, such as `shell`, work too)": {
        "node-image": "Give the running container engine the node image, as `up` does.",
        "node-revive": "Start the nodes that stopped with this machine, as `up` does.",
        "reference": "Write the reference of types, functions and providers, in Markdown.",
    },
}
COMMANDS = {name: words for topic in TOPICS.values() for name, words in topic.items()}


def menu(usage: str, about: str, topics: Mapping[str, Mapping[str, str]]) -> str:
    """`topics` holds the help of each name."""
    width = max(shutil.get_terminal_size().columns - 1, 40)
    margin = max(len(name) for names in topics.values() for name in names) + 4
    lines = [f"usage: {usage} [ARGUMENTS]", "", textwrap.fill(about, width)]
    for topic, names in topics.items():
        lines += "", topic
        for name, words in names.items():
            first = f"  {name}".ljust(margin)
            lines += textwrap.wrap(
                words, width, initial_indent=first, subsequent_indent=" " * margin
            )
    return "\n".join([*lines, "", f"`{usage} --help` says more."])


def show_help(text: str, *, is_asked_for: bool) -> int:
    """Gives the exit status."""
    print(text, file=sys.stdout if is_asked_for else sys.stderr, flush=True)
    return 0 if is_asked_for else 2
