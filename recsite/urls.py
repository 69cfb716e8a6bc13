from django.urls import include, path

from recsite import views

urlpatterns = [
    path("health", views.health, name="health"),
    path("console/", include("recsite.accounts.urls")),
    path("", include("recsite.catalog.urls")),
    path("", include("recsite.studies.urls")),
    path("", include("recsite.shop.urls")),
]
handler500 = views.server_error
