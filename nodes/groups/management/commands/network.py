from nodes.groups import exporting, importing
from project.shell import files
from project.shell.verbs import YAML_FILE, YES, Shell, VerbCommand, Verbs, flag

verb = Verbs()


@verb("export")
def export(shell: Shell) -> None:
    """Print the network's definition as YAML, without its secrets."""
    text = exporting.export(shell.access)
    if shell.options.json:
        shell.answer({"definition": text}, list)
    else:
        print(text, end="")


@verb("import", YAML_FILE, YES, flag("--preview", "only say what would change"))
def import_definition(shell: Shell) -> None:
    """Bring the network into line with a definition, all or nothing."""
    access, options = shell.access, shell.options
    definition = importing.read(options.file, files.read(options.file))
    if options.yes and not options.preview:
        changes = importing.apply(access, definition)
    elif (changes := importing.preview(access, definition)) and not options.preview:
        shell.say("\n".join(changes))
        shell.confirm("Import this?")
        importing.apply(access, definition, changes)
        shell.answer({"changes": changes}, lambda _: ["Imported."])
        return
    shell.answer({"changes": changes}, lambda _: changes or ["Nothing differs."])


class Command(VerbCommand):
    verbs = verb
