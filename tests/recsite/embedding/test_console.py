import io
import re

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from explain.settings import Settings
from recsite.embedding import tokens
from recsite.embedding.colours import SCHEMES, contrast, palette
from recsite.embedding.forms import origin_of
from recsite.embedding.models import OwnerToken
from recsite.shop import visits
from recsite.shop.models import Grant
from tests.recsite.embedding.owners import HOST, signed_in
from tests.recsite.shop.shopper import Shopper, through

SETUP = "/console/catalogs/cams/embedding/"
OWN = {"do": "appearance", "name": "Lens <&> Co", "accent": "#FFDD00", "buy_label": "Add to bag"}


def logo(size=(1000, 500)):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), "JPEG")
    return SimpleUploadedFile("logo.jpg", file.getvalue())


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("Shop.Example", "https://shop.example"),
        ("https://shop.example:443/cameras?a=b", "https://shop.example"),
        ("http://localhost:8080/", "http://localhost:8080"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_an_origin_is_written_as_browsers_write_it(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize(
    "typed", ["*", "https://*.example", "a.example;script-src", "ftp://a", "a:b"]
)
def test_nothing_else_reaches_the_policy(typed):
    with pytest.raises(ValidationError):
        origin_of(typed)


def test_a_bad_origin_keeps_the_old_ones(catalog):
    client = signed_in(catalog.owner)
    assert client.post(SETUP, {"do": "origins", "origins": "a.example *"}).status_code == 400
    assert catalog.origins.get().address == HOST
    client.post(SETUP, {"do": "origins", "origins": "a.example\r\nhttps://a.example/"})
    assert catalog.origins.get().address == "https://a.example"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_any_accent_is_made_readable(scheme):
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#777777", "#ffffff") == pytest.approx(4.48, abs=0.005)
    levels = ("00", "80", "ff")
    for accent in (f"#{r}{g}{b}" for r in levels for g in levels for b in levels):
        colours = palette(accent, scheme)
        for ink in (colours.accent, colours.strong):
            assert min(contrast(ink, colours.on_accent), contrast(ink, colours.soft)) >= 4.5
    assert palette("#003399", "light").accent == "#003399"


def test_the_appearance_dresses_the_shop_but_no_study(catalog, client):
    owner = signed_in(catalog.owner)
    owner.post(SETUP, OWN | {"picture": logo()})
    owner.post(SETUP, OWN)  # which keeps the logo
    shopper = Shopper(through(client))
    shopper.start("cams")
    page = shopper.press("choose:1")
    assert "Lens <&> Co" in page.text and "Add to bag" in page.text
    [sheet], [picture] = page.find(r'"(\S*appearance.css\S*)"'), page.find(r'"(\S*logo.png\S*)"')
    assert palette("#ffdd00", "light").accent in client.get(sheet).text
    assert Image.open(io.BytesIO(client.get(picture).content)).size == (192, 96)
    study = visits.create_visit(catalog.published, Settings(), exit_url="/next/")
    Grant.objects.create(visit=study, browser=client.session["browser"])
    shopper.open(study.get_absolute_url())
    assert not re.search("Lens|appearance.css|logo.png", shopper.press("start").html)
    owner.post(SETUP, OWN | {"remove_logo": "on"})
    assert client.get(picture).status_code == 404


def test_a_logo_must_be_a_picture_and_an_accent_a_colour(catalog):
    script = SimpleUploadedFile("logo.png", b"<svg onload='alert(1)'/>")
    for wrong in ({"picture": script}, {"picture": logo((5000, 5000))}, {"accent": "red;}"}):
        assert signed_in(catalog.owner).post(SETUP, OWN | wrong).status_code == 400


def test_a_token_is_shown_once_stored_hashed_and_revoked(catalog):
    client = signed_in(catalog.owner)
    [token] = re.findall(r"recsite_\w+", client.post(SETUP, {"do": "token", "purpose": "N"}).text)
    assert token not in client.get(SETUP).text + str(OwnerToken.objects.values())
    assert tokens.owned_catalog(token, "cams") == catalog
    client.post(SETUP, {"revoke": OwnerToken.objects.get().pk})
    assert tokens.owned_catalog(token, "cams") is None
