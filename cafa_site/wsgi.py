import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application

from cafa_site.turns import with_writers_in_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cafa_site.settings")

application = with_writers_in_line(get_wsgi_application())
import_module(settings.ROOT_URLCONF)  # now, and not in dozens of threads at the first requests

# Model instances form cycles. Collected between requests, they never grow old, and so never cause
# the full collections that would stall one leaderboard in twenty.
gc.freeze()
gc.set_threshold(50_000)
request_finished.connect(lambda **signal: gc.collect(1), weak=False)
