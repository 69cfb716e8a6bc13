from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import product, publish
from tests.recsite.embedding.owners import CAMS, owned_catalog


def test_only_listed_catalogs_are_listed_and_described(catalog, client):
    owned_catalog("private", listed=False, products=3)
    client.force_login(catalog.owner)
    assert [each["slug"] for each in client.get("/api/v1/catalogs").json()["items"]] == ["cams"]
    described = client.get(CAMS).json()
    features = {each["key"]: each for each in described["features"]}
    assert (described["products"], described["reviews"]) == (30, 360)
    assert features["brand"]["choices"] == {"Arvo": 10, "Belmar": 10, "Corvid": 10}
    assert (features["zoom"]["lowest"], features["zoom"]["highest"]) == (3, 30)


def test_products_are_paged_and_searched(catalog, client):
    pages = [client.get(f"{CAMS}/products?page={page}").json() for page in (1, 2, 3)]
    assert [(len(e["items"]), e["next_page"]) for e in pages] == [(20, 2), (10, None), (0, None)]
    assert len({item["id"] for page in pages for item in page["items"]}) == 30
    assert client.get(f"{CAMS}/products?q=belmar+model+13").json()["items"][0]["id"] == "c13"
    assert client.get(f"{CAMS}/products?per_page=101").json()["errors"][0]["field"] == "per_page"


def test_the_evidence_and_the_answer_add_up_to_the_opinion(catalog, client):
    zoom = next(
        e for e in client.get(f"{CAMS}/products/c1").json()["opinions"] if e["feature"] == "zoom"
    )
    products = snapshots.load(catalog.published_id).products
    assert zoom["positive"] == products.opinions.positive[1, products.domain.column("zoom")] > 0
    evidence = client.get(f"{CAMS}/reviews?product=c1&feature=zoom&side=for").json()
    assert evidence["count"] == zoom["positive"]
    assert {each["sentence"] for each in evidence["items"]} == {"The zoom is excellent."}
    answer = client.get(f"{CAMS}/ask", {"q": "How is the zoom?", "product": "c1"}).json()
    [said] = answer["products"]
    assert (said["positive"], said["negative"]) == (zoom["positive"], zoom["negative"])
    assert said["reviews"][0]["sentence"] == "The zoom is excellent."
    assert len(client.get(f"{CAMS}/ask", {"q": "noisy"}).json()["products"]) == 5


def test_a_product_is_found_by_any_of_its_skus(db, client):
    merged = product("A/1 b", listings=("A/1 b", "A-red"), price=9.0)
    publish([merged, product("B", price=5.0)], listed=True)
    for sku in ("A/1 b", "A%2F1%20b", "A-red"):
        assert client.get(f"{CAMS}/products/{sku}").json()["id"] == "A/1 b"
    assert client.get(f"{CAMS}/products/C").json()["errors"][0]["field"] == "sku"
