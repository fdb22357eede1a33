from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("stacks", "0002_tosca")]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="tags",
            field=models.JSONField(default=dict, help_text="For every thing that takes tags."),
        ),
    ]
