from typing import Any

from django.core.management import call_command
from django.db import migrations


def create_cache_table(apps: Any, schema_editor: Any) -> None:
    """Failed sign-ins are counted there, so that every web process sees the same count."""
    call_command("createcachetable", database=schema_editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [("networks", "0002_credentials")]
    operations = [migrations.RunPython(create_cache_table, migrations.RunPython.noop)]
