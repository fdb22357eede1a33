from project.shell.verbs import Verbs

verb = Verbs()
