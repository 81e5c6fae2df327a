from django.apps import AppConfig
from django.db.models.signals import post_delete


class AssessmentConfig(AppConfig):
    name = "assessment"

    def ready(self) -> None:
        from assessment.models import BuildFile, DataFile, Evaluation, Submission
        from assessment.models.storage import delete_files

        for model in (BuildFile, DataFile, Evaluation, Submission):
            post_delete.connect(delete_files, sender=model)
