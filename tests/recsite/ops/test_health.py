import logging

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from recsite.ops.logs import RouteOnly

pytestmark = pytest.mark.django_db


def test_health(client):
    assert client.get("/health").json()["status"] == "ok"
    assert client.post("/health").status_code == 405


def test_logs_name_the_route_and_not_the_private_link(client, caplog):
    caplog.handler.addFilter(RouteOnly())
    with caplog.at_level(logging.WARNING):
        client.get("/console/join/private-token/?PROLIFIC_PID=private-id")
        client.get("/private-typo")
    assert caplog.messages == [
        "GET /console/join/<str:token>/ answered 410",
        "GET (no route) answered 404",
    ]


def test_a_stranger_cannot_send_a_large_file(client, settings):
    file = SimpleUploadedFile("large", bytes(settings.DATA_UPLOAD_MAX_MEMORY_SIZE))
    assert client.post("/console/sign-in/", {"file": file}).status_code == 413
