from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessment", "0012_series_and_images"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("is_resampled", True)),
                fields=["board", "mode", "metric"],
                name="resampled_scores",
            ),
        ),
    ]
