import tomllib

import pytest
import tomli_w
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from critiquing.domain import BUILT_IN, Domain, load_domain
from recsite.accounts.models import User
from recsite.catalog import urls
from recsite.catalog.console.features_form import DomainForm
from recsite.catalog.importers.limits import UPLOAD_BYTES
from recsite.catalog.jobs import tasks, worker
from recsite.catalog.models import Catalog, File, Job, Review
from recsite.catalog.publishing import pipeline
from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import make_catalog, product, publish, review
from tests.recsite.catalog.kettles import write_kettles

pytestmark = pytest.mark.django_db

CAMERAS = b"id,name,outlay\na,Arvo A1 camera,$100\nb,Belmar B2 camera,$200\n"


@pytest.fixture
def owner(client):
    client.force_login(user := User.objects.create(username="owner"))
    return user


def url(name, slug="cams"):
    return reverse(f"catalog:{name}", args=[slug])


def file(content, name="products.csv"):
    return SimpleUploadedFile(name, content)


def upload(client, products=CAMERAS, **fields):
    fields = {"name": "Cams", "kind": "cameras", "products": file(products)} | fields
    return client.post(reverse("catalog:new"), fields, follow=True)


def start(client, slug="cams", **fields):
    return client.post(url("columns", slug), {"go": "", **fields}, follow=True)


def see_changes(client):
    worker.work(once=True)
    return client.get(url("progress"), follow=True)


def accept(client, **fields):
    fields["snapshot"] = see_changes(client).context["snapshot"].pk
    return client.post(url("changes"), fields, follow=True)


def examples(page):
    return {
        row.name: row.examples
        for table in page.context["form"].tables.values()
        for row in table.rows
    }


def feature_fields(page, **changes):
    """What the features form would send, with changes to the rows of the given keys."""
    form = page.context["form"]
    sent = {field.html_name: field.value() for field in [*form, *form.rows.management_form]}
    for row in form.rows:
        values = {field.name: field.value() for field in row}
        values |= changes.pop(values["key"] or "blank", {})
        sent |= {row.add_prefix(name): value for name, value in values.items()}
    return {name: value for name, value in sent.items() if value not in (None, False)}


def test_upload_correct_a_column_and_import(client, owner):
    assert examples(upload(client))["map.price"] == []
    corrected = client.post(url("columns"), {"map.price": ":outlay"})
    assert examples(corrected)["map.price"] == ["100", "200"]
    assert "Waiting to start" in start(client, **{"map.price": ":outlay"}).text
    worker.work(once=True)
    assert client.get(url("progress")).url == url("overview")
    assert client.get(url("progress"), HTTP_HX_REQUEST="true")["HX-Redirect"] == url("overview")
    catalog = Catalog.objects.get()
    assert (catalog.owner, catalog.listed) == (owner, False)
    assert snapshots.published("cams").products.values[:, 0].tolist() == [100, 200]
    assert not File.objects.filter(dataset=None).exists()


def test_an_update_remembers_the_columns(client, owner):
    upload(client)
    start(client, **{"map.price": ":outlay"})
    worker.work(once=True)
    fields = {"products": file(b"id,name,outlay\na,Arvo A1 camera,$90\n"), "mode": "drop-missing"}
    assert examples(client.post(url("update"), fields, follow=True))["map.price"] == ["90"]
    start(client)
    accept(client, yes="on")
    assert snapshots.published("cams").products.values[:, 0].tolist() == [90]


def test_a_new_kind_is_drafted_from_columns_and_reviews_then_edited(client, owner, tmp_path):
    products, reviews = (path.read_bytes() for path in write_kettles(tmp_path))
    upload(client, products, name="Kettles", kind="other", reviews=file(reviews))
    worker.work(once=True)
    page = client.get(url("progress", "kettles"), follow=True)
    drafted = page.context["form"].domain
    assert drafted.noun == "kettle"
    assert {"price", "capacity", "power", "lid", "handle"} <= set(drafted.keys)
    changes = {"lid": {"use": False}, "power": {"direction": "less"}, "blank": {"label": "Name"}}
    client.post(url("features", "kettles"), feature_fields(page, **changes))
    start(client, "kettles")
    worker.work(once=True)
    products = snapshots.published("kettles").products
    features = products.domain.features
    assert ("lid" in features, "name_2" in features, features["power"].direction) == (
        False,
        True,
        "less",
    )
    assert products.has_values[products.domain.column("power")]
    assert products.opinions.known[:, products.domain.column("capacity")].all()


@pytest.mark.parametrize(
    ("name", "noun"), [("Suitcases", "suitcase"), ("Watches", "watch"), ("Batteries", "battery")]
)
def test_without_reviews_the_noun_comes_from_the_name(client, owner, name, noun):
    upload(client, name=name, kind="other")
    worker.work(once=True)
    assert client.get(url("features", name.lower())).context["form"].domain.noun == noun


def test_reviews_in_an_unknown_column_can_be_mapped_before_features_are_drafted(
    client, owner, tmp_path
):
    products, reviews = (path.read_bytes() for path in write_kettles(tmp_path, text_column="Zzz"))
    upload(client, products, kind="other", reviews=file(reviews))
    worker.work(once=True)
    failure = client.get(url("progress")).text
    assert "the “Text” menu" in failure and "--map" not in failure
    poll = client.get(url("progress"), headers={"HX-Request": "true"})
    assert poll["HX-Redirect"] == url("progress")
    start(client, **{"map.review.text": ":Zzz"})
    worker.work(once=True)
    assert "lid" in client.get(url("features")).context["form"].domain.keys


@pytest.mark.parametrize("name", BUILT_IN)
def test_saving_the_features_form_unchanged_changes_nothing(client, owner, name):
    publish(
        [product("a", price=5.0)],
        [review("a", "Fine")],
        domain=load_domain(name),
        owner_id=owner.pk,
    )
    page = client.post(url("revise"), follow=True)
    client.post(url("features"), feature_fields(page))
    first = snapshots.published("cams")
    assert "Nothing would change" in see_changes(client).text
    accept(client)
    assert snapshots.published("cams").id == first.id
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"direction": "target"}, "Say which value is best"),
        ({"label": ""}, "Give it a name"),
        ({"words": "* zoom"}, "must begin and end"),
    ],
)
def test_a_bad_feature_is_explained(client, owner, change, message):
    upload(client)
    fields = feature_fields(client.get(url("features")), zoom=change)
    assert message in client.post(url("features"), fields).text


def test_only_an_upload_is_said_to_be_waiting(client, owner):
    def waiting():
        index, overview = (
            client.get(at).text for at in (reverse("catalog:index"), url("overview"))
        )
        return "waits for you" in index, "waiting for you" in overview

    publish([product("a")], owner_id=owner.pk)
    client.post(url("revise"))
    assert waiting() == (False, False)
    client.post(url("update"), {"products": file(CAMERAS), "mode": "update"})
    assert waiting() == (True, True)


def test_a_file_that_cannot_be_read_is_explained_and_not_imported(client, owner):
    upload(client, b"\x00\x01\x02\xff" * 50)
    assert start(client).context["problems"]
    assert Job.objects.get().state == Job.State.DRAFT


@pytest.mark.parametrize(
    ("products", "field", "value"),
    [
        (b"name,price\nArvo A1,12.500\n", "decimal", ","),
        (b"name,price\nArvo A1,$5\nArvo A2,EUR 6\n", "currency", "USD"),
        (b"name,weight\nArvo A1,0.4\nArvo A2,0.6\n", "units.weight", "kg"),
        (b"Artikel,price\nArvo A1,5\n", "map.name", ":Artikel"),
    ],
)
def test_a_problem_leads_to_the_field_that_settles_it(client, owner, products, field, value):
    page = upload(client, products).text
    assert f'href="#id_{field}"' in page and f'id="id_{field}"' in page
    assert "Waiting to start" in start(client, **{field: value}).text


def test_stars_per_aspect_are_proposed_and_can_be_changed(client, owner):
    reviews = file(b"product,text,zoom_rating,Heft\na,Fine,8/10,2\n")
    assert examples(upload(client, reviews=reviews))["map.review.rating.zoom"] == ["4"]
    changes = {"map.review.rating.zoom": "-", "map.review.rating.weight": ":Heft"}
    assert examples(client.post(url("columns"), changes))["map.review.rating.zoom"] == []
    start(client, **changes)
    worker.work(once=True)
    assert Review.objects.get().aspect_stars == {"weight": 2}


def test_the_preview_and_the_import_count_reviews_in_other_languages(client, owner):
    reviews = file(b"product,text\na,Es muy buena\na,Das ist sehr gut\nb,Fine\n")
    notice = "2 of {} are not in English. Such reviews count by their stars only."
    assert notice.format("3 reviews") in upload(client, reviews=reviews).text
    start(client)
    worker.work(once=True)
    assert notice.format("the reviews last imported") in client.get(url("overview")).text


def test_any_file_name_and_any_catalog_name_will_do(client, owner):
    for name in ("Чайники", "Чайники", "x" * 100):
        page = upload(
            client, name=name, reviews=file(b"product,text\na,Fine\n", "ü" * 250 + ".csv")
        )
        assert examples(page)["map.review.text"] == ["Fine"]
    assert {"catalog", "catalog-2"} < set(Catalog.objects.values_list("slug", flat=True))


def test_too_large_an_upload_is_refused_unread(client, owner):
    length = str(2 * UPLOAD_BYTES)
    assert client.post(reverse("catalog:new"), {}, CONTENT_LENGTH=length).status_code == 413


def test_an_upload_needs_its_csrf_token(owner):
    (strict := Client(enforce_csrf_checks=True)).force_login(owner)
    assert upload(strict).status_code == 403


def test_a_job_that_is_stopped_at_the_last_moment_publishes_nothing(client, owner, monkeypatch):
    upload(client, reviews=file(b"product,text\na,Fine\n"))
    start(client)
    monkeypatch.setattr(snapshots, "save_reviews", lambda *_: client.post(url("stop")))
    worker.work(once=True)
    assert (Catalog.objects.get().published, Review.objects.count()) == (None, 0)
    assert client.get(url("progress")).url == url("columns")
    client.post(url("discard"))
    worker.work(once=True)
    assert not Catalog.objects.exists() and not File.objects.exists()


def test_a_job_that_keeps_being_cut_short_fails_in_the_end(client, owner, monkeypatch):
    def disk_full(*_):
        raise OperationalError

    upload(client)
    start(client)
    monkeypatch.setattr(pipeline, "prepare", disk_full)
    for _ in range(tasks.MOST_ATTEMPTS):
        with pytest.raises(OperationalError):
            worker.run_next()
    worker.work(once=True)
    assert "out of memory or disk space" in client.get(url("progress")).text


def test_a_fault_of_ours_fails_the_job_and_not_the_worker(client, owner, monkeypatch):
    upload(client)
    start(client)
    monkeypatch.setattr(pipeline, "build", None)
    worker.work(once=True)
    assert "Something went wrong" in client.get(url("progress")).text


def test_health(client, owner):
    make_catalog(owner=owner, reviews_each=40)
    page = client.get(url("overview"), {"feature": "zoom"})
    completeness = {row.label: row[1:] for row in page.context["completeness"]}
    assert [completeness[key] for key in ("zoom", "video", "brand")] == [
        (12, 12),
        (None, 0),
        (12, None),
    ]
    assert dict(page.context["bands"])["30 to 99"] == 12
    assert {label for _, _, label, _ in page.context["sentences"]} == {"zoom"}


def test_health_of_a_bare_catalog_and_markup_stays_text(client, owner):
    publish([product("a", "<b>A</b>")], owner_id=owner.pk, name="<i>Cams")
    assert "No opinions were found" in client.get(url("overview")).text
    client.get(url("evaluation"))
    worker.work(once=True)
    assert "Too few" in client.get(url("evaluation")).text
    publish([product("a", "<b>A</b>")], [review("a", "The <i>zoom is excellent.")])
    text = client.get(url("overview")).text
    assert "&lt;b&gt;A" in text and "<b>A" not in text and "<i>" not in text


def test_prices_without_a_currency_are_pointed_out(client, owner):
    upload(client, b"name,price\nArvo A1,199\n")
    start(client)
    worker.work(once=True)
    assert "Set the currency" in client.get(url("overview")).text
    client.post(url("settings"), {"name": "Cams", "currency": "INR"})
    assert "Set the currency" not in client.get(url("overview")).text


def test_listing_settings_downloads_and_deletion(client, owner):
    first = make_catalog(owner=owner).published_id
    assert Client().get("/shop/cams/").status_code == 404
    client.post(url("listing"), {"listed": "yes"})
    assert Client().get("/shop/cams/").status_code == 200
    client.post(url("settings"), {"name": "Ours", "currency": "eur", "remote_pictures": "on"})
    catalog = Catalog.objects.get()
    assert (catalog.name, catalog.remote_pictures, catalog.listed) == ("Ours", True, True)
    assert (snapshots.load(first).currency, snapshots.published("cams").currency) == ("USD", "EUR")
    text = client.get(url("domain_toml")).getvalue().decode()
    assert Domain(**tomllib.loads(text)).model_dump() == load_domain("cameras").model_dump()
    assert len(client.get(url("products_csv")).getvalue().splitlines()) == 13
    assert b"reason" in client.get(url("report_csv")).getvalue()
    client.post(url("delete"))
    assert Client().get("/shop/cams/").status_code == client.get(url("overview")).status_code == 404


@pytest.mark.parametrize("name", [route.name for route in urls.of_a_catalog])
def test_a_catalog_is_its_owners_alone(client, owner, name):
    publish([product("a")], owner_id=User.objects.create(username="other").pk, name="Secret")
    for method in ("get", "post"):
        assert getattr(client, method)(url(name)).status_code in (404, 405)
        assert getattr(Client(), method)(url(name)).url.startswith(reverse("accounts:sign_in"))
    assert "Secret" not in client.get(reverse("catalog:index")).text


def test_a_catalog_can_have_two_hundred_features_and_no_more(client, owner):
    keys = [f"size_{number}" for number in range(200)]
    features = {key: {"label": key, "direction": "more", "unit": "g"} for key in keys}
    domain = tomli_w.dumps({"name": "things", "noun": "thing", "features": features})
    table = f"name,outlay,{','.join(keys)}\nArvo,7{',5' * 200}\n"
    upload(client, table.encode(), domain=file(domain.encode(), "things.toml"))
    page = client.post(url("columns"), {"map.size_199": ":outlay"})
    assert examples(page)["map.size_199"] == ["7 g"]
    assert page.text.count('<option value=":outlay" selected>') == 1
    page = client.get(url("features"))
    one_more = feature_fields(page, blank={"label": "lid"})
    refused = DomainForm(tasks.domain_of(Job.objects.get()), one_more)
    assert refused.non_field_errors() == ["A catalog may have 200 features. Untick 1."]
    client.post(url("features"), feature_fields(page, size_199={"label": "last"}))
    assert tasks.domain_of(Job.objects.get()).features["size_199"].label == "last"


def test_an_encoding_that_is_a_guess_is_shown_with_its_remedy(client, owner):
    page = upload(client, "id,name\na,Aparat żółty Arvo A1\n".encode("cp1250"))
    assert "its encoding is a guess" in page.text and "Use “Encoding”" in page.text
    page = client.post(url("columns"), {"encoding": "cp1250"})
    assert "is a guess" not in page.text and "Aparat żółty" in page.text
