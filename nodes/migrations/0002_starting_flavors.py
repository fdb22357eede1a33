from typing import Any

from django.db import migrations

FLAVORS = {
    "m1.tiny": (512, 1, 1),
    "m1.small": (2048, 1, 20),
    "m1.medium": (4096, 2, 40),
    "m1.large": (8192, 4, 80),
    "m1.xlarge": (16384, 8, 160),
}


def add_flavors(apps: Any, schema_editor: Any) -> None:
    for name, (ram, vcpus, disk) in FLAVORS.items():
        apps.get_model("nodes", "Flavor").objects.create(name=name, ram=ram, vcpus=vcpus, disk=disk)


class Migration(migrations.Migration):
    dependencies = [("nodes", "0001_initial")]
    operations = [migrations.RunPython(add_flavors, migrations.RunPython.noop)]
