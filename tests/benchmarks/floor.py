"""The real site, plus the floor (a bare view that inserts one row) and a meter of each request."""

import time

from django.db import connection
from django.http import HttpResponse
from django.urls import include, path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from recsite.accounts.models import Attempt


@csrf_exempt
def floor(request):
    Attempt.objects.create(bucket="floor", expires=timezone.now())
    return HttpResponse()


def meter(get_response):
    """Says what a request cost, in terms that other work on the machine hardly changes."""

    def measured(request):
        began, queries = time.thread_time(), []
        with connection.execute_wrapper(lambda run, *query: queries.append(1) or run(*query)):
            response = get_response(request)
            if response.streaming:  # a download, which is made but not sent
                response = HttpResponse(str(sum(map(len, response))), status=response.status_code)
        response["Cost"] = f"{time.thread_time() - began} {len(queries)}"
        return response

    return measured


urlpatterns = [path("floor", floor), path("", include("recsite.urls"))]
