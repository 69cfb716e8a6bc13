from django.urls import include, path

from recsite.ops import health

urlpatterns = [
    path("health", health.health, name="health"),
    path("console/", include("recsite.accounts.urls")),
    path("", include("recsite.catalog.urls")),
    path("", include("recsite.studies.urls")),
    path("", include("recsite.shop.urls")),
]
handler500 = health.server_error
