from django.core.cache import caches
from rest_framework import throttling


class Throttle(throttling.UserRateThrottle):
    """Per account or address, and per web process: a shared count would cost each read a write."""

    cache = caches["throttle"]
