from django.db import migrations, models

import project.vault


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("keys", project.vault.EncryptedField(editable=False)),
                ("migrations", models.JSONField(default=list)),
                ("just_restored", models.BooleanField(default=False)),
            ],
        ),
    ]
