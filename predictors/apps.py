from django.apps import AppConfig


class PredictorsConfig(AppConfig):
    name = "predictors"
    verbose_name = "Baselines"

    def ready(self) -> None:
        from assessment.models.challenge import challenge_opened
        from assessment.usecases.series.opening import round_opened
        from assessment.usecases.series.settings import baselines_wanted
        from predictors.site import queueing

        challenge_opened.connect(queueing.queue_on_opening)
        round_opened.connect(queueing.queue_on_round)
        baselines_wanted.connect(queueing.labels)
