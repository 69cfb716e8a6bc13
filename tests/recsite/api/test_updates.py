import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from recsite.catalog.jobs import orders, worker
from recsite.catalog.models import Job
from tests.recsite.embedding.owners import CAMS, call, owner_token

pytestmark = pytest.mark.django_db(transaction=True)


def upload(client, token, **files):
    sent = {name: SimpleUploadedFile(f"{name}.csv", text.encode()) for name, text in files.items()}
    return client.post(f"{CAMS}/update", sent, headers={"Authorization": f"Bearer {token}"})


def finished(token):
    worker.work(once=True)
    return call("get", f"{CAMS}/update", token=token).json()


def publish(token, **body):
    return call("post", f"{CAMS}/update/publish", body, token)


def price(client, sku="c1"):
    return client.get(f"{CAMS}/products/{sku}").json()["price"]


def test_prices_are_sent_read_and_only_then_published(catalog, client):
    token, before = owner_token(catalog), price(client)
    body = {"prices": [{"sku": "c1", "price": before - 0.75}]}
    assert call("post", f"{CAMS}/prices", body, token).json()["state"] == "queued"
    assert call("post", f"{CAMS}/prices", body, token).status_code == 409
    assert publish(token, version="1").status_code == 409
    ready = finished(token)
    assert [(each["kind"], each["total"]) for each in ready["changes"]] == [("prices", 1)]
    assert publish(token, version="1").json()["errors"][0]["field"] == "version"
    assert price(client) == before
    assert publish(token, version=ready["version"]).json()["changed"]
    assert publish(token, version=ready["version"]).json()["changed"], "as after a lost answer"
    assert price(client) == before - 0.75
    assert call("get", f"{CAMS}/update", token=token).status_code == 404


def test_what_looks_like_a_mistake_needs_a_yes(catalog, client):
    token = owner_token(catalog)
    rows = "".join(f"c{n},{price(client, f'c{n}') * 100}\n" for n in range(30))
    assert upload(client, token, products=f"id,price\n{rows}").status_code == 202
    version = finished(token)["version"]
    assert publish(token, version=version).json()["errors"][0]["field"] == "yes"
    assert publish(token, version=version, yes=True).status_code == 200


def test_a_bad_upload_says_why(catalog, client):
    token = owner_token(catalog)
    assert "Choose a product file" in upload(client, token).json()["errors"][0]["message"]
    upload(client, token, products="colour,shape\nred,round\n")
    failed = finished(token)
    assert failed["state"] == "failed" and "products.csv" in failed["error"]


def test_only_an_owner_may_send_much(catalog, client):
    token, large = owner_token(catalog), "id,price\n" + "c1,100\n" * 500_000
    assert upload(client, "guess", products=large).status_code == 401
    assert not Job.objects.exists()
    assert upload(client, token, products=large).status_code == 202
    too_many = {"prices": [{"sku": "c1", "price": 1}] * 200_000}
    assert call("post", f"{CAMS}/prices", too_many, token).status_code == 413


def test_a_half_made_change_of_features_is_not_swept_along(catalog, client):
    domain = catalog.published.domain.replace("optical zoom", "reach")
    Job.objects.create(catalog=catalog, domain=domain + " ", state="ready")
    assert upload(client, owner_token(catalog), products="id,price\nc1,9\n").status_code == 409


def push(token, *skus):
    return call(
        "post", f"{CAMS}/prices", {"prices": [{"sku": s, "price": 99} for s in skus]}, token
    )


@pytest.mark.parametrize("is_ready", [False, True])
def test_a_push_leaves_an_upload_that_waits_in_the_console(catalog, client, is_ready):
    token = owner_token(catalog)
    job = orders.upload(catalog, {"products": orders.Sent("a.csv", io.BytesIO(b"id,price\nc1,90"))})
    if is_ready:
        orders.queue(job)
        assert finished(token)["state"] == "ready"
    for refused in push(token, "c2"), upload(client, token, products="id,price\nc2,99\n"):
        assert refused.status_code == 409 and "waiting in the console" in refused.text
    assert [file.name for file in Job.objects.get().files.all()] == ["a.csv"]


def test_a_push_replaces_an_earlier_push(catalog):
    token = owner_token(catalog)
    push(token, "c1")
    first = finished(token)["version"]
    assert push(token, "c2").status_code == 202
    assert finished(token)["version"] not in (first, None)


def test_a_mistyped_sku_is_named(catalog):
    token = owner_token(catalog)
    push(token, "c1", *(f"typo{n}" for n in range(9)))
    named = [(each["row"], each["detail"]) for each in finished(token)["first_rows"]]
    assert named == [(n + 2, f"typo{n}") for n in range(5)]
    push(token, "typo")
    assert "'typo'" in finished(token)["error"]
