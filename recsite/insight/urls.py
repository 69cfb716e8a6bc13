from django.urls import path

from recsite.insight import views

app_name = "insight"
urlpatterns = [
    path("console/catalogs/<slug:slug>/insight/", views.page, name="page"),
    path("console/catalogs/<slug:slug>/insight.csv", views.csv, name="csv"),
]
