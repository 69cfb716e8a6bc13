from django.urls import URLPattern, URLResolver, include, path

from recsite.shop.presenters import (
    chart,
    comparison,
    listing,
    preferences,
    product,
    questions,
    reviews,
)
from recsite.shop.views import entrance, steps
from recsite.shop.views.steps import look_at

app_name = "shop"

of_a_product = [
    path("", look_at(product.product), name="product"),
    path("critique/", look_at(product.critique), name="critique"),
    path("why/", look_at(product.why), name="why"),
    path("ask/", look_at(questions.ask), name="ask"),
    path("reviews/", look_at(reviews.reviews), name="reviews"),
    path("reviews/<slug:feature>/", look_at(reviews.reviews), name="feature_reviews"),
    path("evidence/<slug:feature>/", look_at(reviews.evidence), name="evidence"),
]
# Templates build these addresses by appending to the step's, which costs less than reversing each.
of_a_step: list[URLPattern | URLResolver] = [
    path("", steps.results, name="step"),
    path("preferences/", look_at(preferences.preferences), name="preferences"),
    path("all/", look_at(listing.everything), name="everything"),
    path("compare/", look_at(comparison.compare), name="compare"),
    path("compare/ask/", look_at(questions.ask), name="ask_shortlist"),
    path("chart/", look_at(chart.chart), name="chart"),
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
