import json
import re

from defusedxml import ElementTree

from recsite.catalog.models import Catalog
from recsite.embedding import sitemaps
from recsite.shop.models import Visit
from tests.recsite.catalog.catalogs import product, publish
from tests.recsite.embedding.owners import owned_catalog


def linked_data(response):
    return json.loads(re.search(r'ld\+json">(.*?)</script>', response.text)[1])


def locations(client, path="/sitemap.xml"):
    return [each.text for each in ElementTree.fromstring(client.get(path).content).findall("*/*")]


def test_a_product_s_page_needs_no_visit_and_sets_no_cookie(catalog, client):
    response = client.get("/shop/cams/products/c1/")
    known, data = client.get("/api/v1/catalogs/cams/products/c1").json(), linked_data(response)
    assert not response.cookies and not Visit.objects.exists()
    assert "<title>Belmar Model 1" in response.text and "noindex" not in response.text
    assert "Owners praise" in response.text and "<mark>" in response.text
    assert (data["@type"], data["sku"], data["brand"]["name"]) == ("Product", "c1", "Belmar")
    assert (data["offers"]["price"], data["offers"]["priceCurrency"]) == (known["price"], "USD")
    assert data["aggregateRating"]["reviewCount"] == 12


def test_any_sku_has_an_address_and_its_text_stays_text(db, client):
    odd = product("a/b?c#d é&", "</script><b>", listings=("a/b?c#d é&", "red"))
    publish([odd, product("b", price=3.0)], listed=True)
    response = client.get("/shop/cams/products/red/", follow=True)
    assert linked_data(response)["name"] == "</script><b>" and "<b><" not in response.text
    assert "offers" not in linked_data(response) and "aggregateRating" not in linked_data(response)
    assert linked_data(response)["url"] in locations(client)


def test_the_sitemap_has_what_is_listed_and_real(catalog, client, monkeypatch):
    owned_catalog("private", listed=False, products=3)
    owned_catalog("sample", products=3)
    Catalog.objects.filter(slug="sample").update(fictional=True)
    products = [f"http://testserver/shop/cams/products/c{number}/" for number in range(30)]
    assert locations(client) == ["http://testserver/shop/cams/", *products]
    monkeypatch.setattr(sitemaps, "PER_SITEMAP", 20)
    assert [each for page in locations(client) for each in locations(client, page)][1:] == products
    assert client.get("/sitemap.xml?page=3").status_code == 404
    assert 'content="noindex"' in client.get("/shop/sample/products/c1/").text
    assert client.get("/shop/private/products/c1/").status_code == 404
