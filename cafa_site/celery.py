import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cafa_site.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("cafa", include=["assessment.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
