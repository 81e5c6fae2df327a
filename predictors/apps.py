from django.apps import AppConfig


class PredictorsConfig(AppConfig):
    name = "predictors"
    verbose_name = "Baselines"

    def ready(self) -> None:
        from assessment.models.challenge import challenge_imported
        from predictors.queueing import queue_naive

        challenge_imported.connect(queue_naive)
