import pytest

from critiquing.domain import Domain
from recsite.catalog.importers import Options, draft_features, preview
from tests.recsite.catalog.importers.imports import CAMERAS, LAPTOPS, read


def rows_accounted_for(imported):
    return len(imported.products) + imported.report.skipped.total() + imported.report.merged.total()


def test_cameras(real_data):
    imported = read(real_data / "cameras")
    assert rows_accounted_for(imported) + len(imported.reviews) == 531 + 38_399
    assert len({name.casefold() for name in imported.names}) == len(imported.names)
    assert [name for name in imported.names if "(" in name] == []

    def only(model):
        (product,) = (product for product in imported.products if model in product.name)
        return product

    assert [only(model).values["resolution"] for model in ("S4300", "S4800")] == [14, 16]
    assert len(only("D5200").listings) >= 56
    assert only("SZ3").values["zoom"] == 10
    assert only("AW110").values["waterproof"] == 1


def test_laptops(real_data):
    imported = read(*(real_data / "laptops" / f"{n}.csv" for n in ("products", "reviews")), LAPTOPS)
    assert rows_accounted_for(imported) + len(imported.reviews) == 159 + 24_113
    assert imported.report.skipped["another kind of product"] == 2
    assert len(set(imported.names)) == len(imported.names) > 150
    for key in ("price", "processor", "memory", "storage", "screen"):
        assert None not in imported.values(key)


@pytest.mark.parametrize(
    ("file", "domain", "mapping", "first"),
    [
        (
            "kaggle_laptop_price",
            LAPTOPS,
            {},
            {"screen": 13.3, "memory": 8, "storage": 128, "weight": 1.37, "price": 1339.69},
        ),
        ("cameras_1000_type_row", CAMERAS, {}, {"weight": 420, "price": 179, "resolution": None}),
        ("flipkart_laptops_rupees", LAPTOPS, {}, {"price": 17990}),
        (
            "brazil_notebooks_semicolon",
            LAPTOPS,
            {"name": "marca"},
            {"price": 2699.99, "memory": 8, "storage": 256, "screen": 15.6},
        ),
        ("amazon_laptop_details", LAPTOPS, {}, {"price": 1228, "screen": 16}),
        (
            "russian_notebooks_utf16",
            LAPTOPS,
            {"name": "Модель", "weight": "Вес"},
            {"weight": 0.935},
        ),
    ],
)
def test_saved_tables(real_data, file, domain, mapping, first):
    imported = read(real_data / "imports" / f"{file}.csv", domain=domain, map=mapping)
    assert {key: imported.values(key)[0] for key in first} == first
    assert "STRING" not in imported.names
    if file.startswith("kaggle"):
        assert rows_accounted_for(imported) == 1303


def test_russian_headers_are_offered(real_data):
    seen = preview(LAPTOPS, real_data / "imports/russian_notebooks_utf16.csv", None, Options())
    assert "Диагональ экрана (дюйм)" in seen.products.headers


def test_another_domain(real_data):
    path = real_data / "imports/amazon_phones_items.csv"
    imported = read(path, domain=Domain(name="phones", noun="phone", features=draft_features(path)))
    assert imported.values("price")[:2] == [None, 49.95]


def test_vendors_samples(real_data):
    folder = real_data / "imports"
    shopify = read(folder / "shopify_sample_products.csv", folder / "judgeme_import_template.csv")
    assert len(shopify.products) == 20
    assert shopify.report.skipped == {"a review of no product in the catalog": 1}
    assert len(read(folder / "woocommerce_sample_products.csv").products) == 14  # one is hidden
    files = folder / "amazon2023_meta.jsonl", folder / "amazon2023_review.jsonl"
    assert preview(None, *files, Options()).reviews.mapping["review.product"] == "parent_asin"
    assert read(*files).products[0].id == "B01CUPMQZE"
