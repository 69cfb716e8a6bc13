from django.urls import URLPattern, URLResolver, include, path

from recsite.shop import panels
from recsite.shop.looks import chart, comparison, listing, product
from recsite.shop.views import entrance, steps
from recsite.shop.views.steps import view_of

app_name = "shop"

of_a_product = [
    path("", view_of(product.product), name="product"),
    path("critique/", view_of(product.critique), name="critique"),
    path("why/", view_of(product.why), name="why"),
    path("reviews/", view_of(product.reviews), name="reviews"),
    path("reviews/<slug:feature>/", view_of(product.reviews), name="feature_reviews"),
    path("evidence/<slug:feature>/", view_of(product.evidence), name="evidence"),
]
# Templates build these addresses by appending to the step's, which costs less than reversing each.
of_a_step: list[URLPattern | URLResolver] = [
    path("", steps.results, name="step"),
    path("preferences/", view_of(panels.preferences), name="preferences"),
    path("all/", view_of(listing.everything), name="everything"),
    path("compare/", view_of(comparison.compare), name="compare"),
    path("chart/", view_of(chart.chart), name="chart"),
    path("product/<int:row>/", include(of_a_product)),
]
urlpatterns = [
    path("", entrance.home, name="home"),
    path("privacy/", entrance.privacy, name="privacy"),
    path("shop/<slug:slug>/", entrance.start, name="start"),
    path("shop/<slug:slug>/shared/", entrance.shared, name="shared"),
    path("visit/<slug:key>/", entrance.visit, name="visit"),
    path("visit/<slug:key>/report/", steps.report, name="report"),
    path("visit/<slug:key>/<int:number>/", include(of_a_step)),
]
