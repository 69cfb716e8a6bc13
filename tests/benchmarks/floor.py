"""The real site, plus the floor: a bare view that inserts one row."""

from django.http import HttpResponse
from django.urls import include, path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from recsite.accounts.models import Attempt


@csrf_exempt
def floor(request):
    Attempt.objects.create(bucket="floor", expires=timezone.now())
    return HttpResponse()


urlpatterns = [path("floor", floor), path("", include("recsite.urls"))]
