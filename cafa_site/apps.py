from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "cafa_site"

    def ready(self) -> None:
        # Not in __init__.py, where the offline commands would pay for it.
        import_module("cafa_site.celery")
