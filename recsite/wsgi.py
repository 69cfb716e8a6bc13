"""The site as a WSGI application, ready before its first request."""

import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
application = get_wsgi_application()


def _make_ready() -> None:
    from django.db import connection

    from recsite.ops import database
    from recsite.shop.warming import warm_up

    database.prepare()
    warm_up()
    connection.close()
    gc.freeze()  # or each full collection would walk all of pandas while a shopper waits


_make_ready()
