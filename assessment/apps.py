from django.apps import AppConfig
from django.db.models.signals import post_delete


class AssessmentConfig(AppConfig):
    name = "assessment"

    def ready(self) -> None:
        from assessment.models.storage import delete_files, file_fields

        for model in filter(file_fields, self.get_models()):
            post_delete.connect(delete_files, sender=model)
