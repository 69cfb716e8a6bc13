from django.urls import include, path

from recsite.studies.console import (
    conditions,
    downloads,
    editor,
    monitor,
    overview,
    piloting,
    replay,
    results,
    sample_size,
)
from recsite.studies.participants.views import entrance, taking_part

app_name = "studies"

of_a_study = [
    path("", overview.overview, name="overview"),
    path("do/copy/", overview.copy, name="copy"),
    path("do/<slug:verb>/", overview.act, name="act"),
    path("pilot/", piloting.pilot, name="pilot"),
    path("design/", editor.design, name="design"),
    path("design/<slug:part>/", editor.edit, name="edit"),
    path("design/<slug:part>/<int:index>/", editor.edit, name="edit"),
    path("factors/", conditions.factors, name="factors"),
    path("methods/", conditions.own_methods, name="own_methods"),
    path("overlap/", conditions.overlap, name="overlap"),
    path("preview/<int:condition>/", editor.preview, name="preview"),
    path("sample-size/", sample_size.sample_size, name="sample_size"),
    path("monitor/", monitor.monitor, name="monitor"),
    path("monitor/<slug:kind>/<int:number>/", monitor.participant, name="participant"),
    path("monitor/<slug:kind>/<int:number>/task/<int:position>/", replay.replay, name="replay"),
    path("results/", results.results, name="results"),
    path("export/", downloads.export, name="export"),
    path("design.toml", downloads.design_file, name="design_file"),
    path("links.csv", downloads.tickets, name="tickets"),
]
urlpatterns = [
    path("study/<slug:key>/", entrance.entrance, name="entrance"),
    path("study/<slug:key>/declined/", entrance.declined, name="declined"),
    path("study/<slug:key>/withdrawn/", entrance.withdrawn, name="withdrawn"),
    path("study/<slug:key>/<slug:ticket>/", entrance.entrance, name="entrance"),
    path("take-part/<slug:key>/", taking_part.take_part, name="take_part"),
    path("take-part/<slug:key>/withdraw/", entrance.withdraw, name="withdraw"),
    path("console/studies/", overview.index, name="index"),
    path("console/studies/new/", overview.new, name="new"),
    path("console/studies/visits.zip", downloads.visits, name="visits"),
    path("console/studies/<slug:slug>/", include(of_a_study)),
]
