from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_stored_intervals(apps: Any, schema_editor: Any) -> None:
    """Those still owed are ordered anew when they are read."""
    scores, jobs = (
        apps.get_model("assessment", name).objects.using(schema_editor.connection.alias)
        for name in ("Score", "Job")
    )
    scores.exclude(resamples_row=None).update(is_resampled=True)
    jobs.filter(kind="intervals").exclude(state="done").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0007_storage_allowance"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="priority",
            field=models.PositiveIntegerField(default=0, help_text="The lowest goes first."),
        ),
        migrations.AddField(
            model_name="score",
            name="is_resampled",
            field=models.BooleanField(db_default=False),
        ),
        migrations.CreateModel(
            name="Resamples",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("values", models.BinaryField()),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="assessment.evaluation",
                    ),
                ),
                (
                    "score",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="assessment.score",
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_stored_intervals),
    ]
