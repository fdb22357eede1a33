from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="step",
            name="after",
            field=models.TextField(blank=True, help_text="The step that it waited for longest."),
        ),
    ]
