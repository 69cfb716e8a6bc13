from django.urls import include, path

from recsite.shop.views import entrance, overview, product, steps

app_name = "shop"

of_a_product = [
    path("", product.product, name="product"),
    path("critique/", product.critique, name="critique"),
    path("why/", product.why, name="why"),
    path("reviews/", product.reviews, name="reviews"),
    path("reviews/<slug:feature>/", product.reviews, name="feature_reviews"),
    path("evidence/<slug:feature>/", product.evidence, name="evidence"),
]
# Templates build these addresses by appending to the step's, which costs less than reversing each.
of_a_step = [
    path("", steps.step, name="step"),
    path("preferences/", overview.preferences, name="preferences"),
    path("all/", overview.everything, name="everything"),
    path("compare/", overview.compare, name="compare"),
    path("chart/", overview.chart, name="chart"),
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
