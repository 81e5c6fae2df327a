from typing import Any

from django.db import migrations


def delete_derived_files(apps: Any, schema_editor: Any) -> None:
    """Both kinds follow from a submission's parsed rows. Broken off, this can run again."""
    evaluations = apps.get_model("assessment", "Evaluation").objects
    for evaluation in evaluations.using(schema_editor.connection.alias).iterator():
        for file in filter(None, (evaluation.resamples, evaluation.predictions)):
            file.delete(save=False)


class Migration(migrations.Migration):
    dependencies = [("assessment", "0008_intervals_on_demand")]

    operations = [
        migrations.RunPython(delete_derived_files),
        migrations.RemoveField(model_name="evaluation", name="predictions"),
        migrations.RemoveField(model_name="evaluation", name="resamples"),
        migrations.RemoveField(model_name="score", name="resamples_row"),
    ]
