from django.urls import include, path

from recsite.catalog.console import catalogs, importing, publications
from recsite.catalog.console.correcting import corrections, products, reviews

app_name = "catalog"

of_a_catalog = [
    path("", catalogs.overview, name="overview"),
    path("evaluation/", catalogs.evaluation, name="evaluation"),
    path("listing/", catalogs.listing, name="listing"),
    path("settings/", catalogs.settings, name="settings"),
    path("delete/", catalogs.delete, name="delete"),
    path("products.csv", catalogs.products_csv, name="products_csv"),
    path("report.csv", catalogs.report_csv, name="report_csv"),
    path("domain.toml", catalogs.domain_toml, name="domain_toml"),
    path("update/", importing.update, name="update"),
    path("revise/", importing.revise, name="revise"),
    path("features/", importing.features, name="features"),
    path("columns/", importing.columns, name="columns"),
    path("progress/", importing.progress, name="progress"),
    path("changes/", importing.changes, name="changes"),
    path("changes/report.csv", importing.changes_report, name="changes_report"),
    path("history/", publications.history, name="history"),
    path("products/", products.index, name="products"),
    path("product/", products.product, name="product"),
    path("product/reviews/", reviews.of_a_product, name="reviews"),
    path("corrections/", corrections.index, name="corrections"),
    path("refresh/", publications.refresh, name="refresh"),
    path("stop/", importing.stop, name="stop"),
    path("discard/", importing.discard, name="discard"),
]
urlpatterns = [
    path("console/catalogs/", catalogs.index, name="index"),
    path("console/new-catalog/", importing.new, name="new"),
    path("console/catalogs/<slug:slug>/", include(of_a_catalog)),
]
