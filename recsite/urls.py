from django.urls import include, path

from recsite.api import gate
from recsite.ops import health, views

urlpatterns = [
    path("health", health.health, name="health"),
    path("console/storage/", views.storage, name="storage"),
    path("console/", include("recsite.accounts.urls")),
    path("", include("recsite.catalog.urls")),
    path("", include("recsite.studies.urls")),
    path("", include("recsite.shop.urls")),
    path("", include("recsite.embedding.urls")),
    path("", include("recsite.insight.urls")),
    path("api/v1/<path:rest>", gate.serve),
]
handler500 = health.server_error
