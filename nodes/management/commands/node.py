from nodes.batches.verbs import verb as batches
from nodes.control.verbs import verb as control
from nodes.groups.verbs import verb as groups
from nodes.machines.verbs import verb as machines
from nodes.provisioning.verbs import verb as provisioning
from nodes.terminal.verbs import verb as terminal
from project.shell.verbs import VerbCommand, Verbs


class Command(VerbCommand):
    verbs = Verbs(
        {
            "Looking": groups,
            "Making and provisioning": provisioning,
            "Existing machines": machines,
            "Commands and files": batches,
            "Terminal": terminal,
            "At the provider": control,
        }
    )
