import gzip
import io

import pytest
from django.core.management import call_command

from critiquing.types import InputError
from recsite.catalog.publishing import pipeline
from tests.recsite.catalog.importers.imports import LAPTOPS, as_lines, read, saved

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Variant SKU,Variant Grams,\
Variant Price,Variant Compare At Price,Image Src,Variant Weight Unit,Status
trek,Trek,<p>Has a <b>5x</b> zoom</p><p>Small</p>,Arvo,Battery,250,T1,210,199.00,250,https://shop.example/t.jpg,kg,active
trek,,,,,400,T2,230,219.00,,,kg,
trek,,,,,,,,,,https://shop.example/t2.jpg,,
vista,Vista,,Arvo,Title,Default Title,V1,0,99.00,,,kg,active
next,Next,,Arvo,Title,Default Title,N1,0,99.00,,,kg,draft
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Weight (kg),Sale price,Regular price,Parent,\
Attribute 1 name,Attribute 1 value(s)
1,variable,trek,Trek,1,.25,,,,Zoom,"5x, 10x"
2,simple,vista,Vista,1,,80,99,,Resolution,16 MP
3,variation,trek-5,Trek - 5x,1,,,199,trek,Zoom,5x
4,variation,trek-10,Trek - 10x,1,,,299,id:1,Zoom,10x
5,variation,,Lost,1,,,10,id:9,,
"""


def test_shopify_with_judge_me():
    imported = read(
        SHOPIFY,
        "title,body,rating,review_date,reviewer_email,product_id,product_handle,curated\n"
        "Good,It is.,5,2026-06-29 23:41:16 UTC,a@shop.example,8812,trek,ok\n"
        "Buy,Pills.,1,2026-06-30 10:00:00 UTC,b@shop.example,8812,trek,spam\n",
    )
    trek, vista = imported.products
    assert (trek.id, trek.bullets) == ("trek", ("Has a 5x zoom", "Small"))
    assert trek.picture == "https://shop.example/t.jpg"
    assert [trek.values[key] for key in ("price", "zoom", "weight", "battery")] == [
        199,
        5,
        210,
        250,
    ]
    assert vista.values == {"price": 99, "brand": "Arvo"}
    assert [(r.product, r.stars, r.text, r.reviewer) for r in imported.reviews] == [
        ("trek", 5, "It is.", "")
    ]
    assert imported.report.skipped + imported.report.merged + imported.report.set_aside == {
        "a variant of another row's product": 2,
        "not published in its shop": 1,
        "a review that its shop hides": 1,
    }


def test_woocommerce():
    imported = read(WOOCOMMERCE, "sku,comment_content\ntrek-10,Fine\nvista,Poor\n")
    assert [(product.id, product.name, product.values) for product in imported.products] == [
        ("1", "Trek", {"price": 199, "zoom": 5, "weight": 250}),
        ("2", "Vista", {"price": 80, "resolution": 16}),
    ]
    assert imported.each("product") == ["1", "2"]
    assert imported.report.skipped == {"a variation without its product": 1}


def amazon(**options):
    def item(key, category, details):
        return {
            "main_category": "Computers",
            "title": f"Arvo {key}",
            "rating_number": 9,
            "price": 499.99,
            "images": [
                {"thumb": "https://shop.example/s.jpg", "large": "https://shop.example/l.jpg"}
            ],
            "categories": ["Electronics", category],
            "details": details,
            "parent_asin": key,
        }

    def review(key, user):
        fields = {"rating": 4.0, "title": "Fine", "text": "It works.", "images": []}
        return fields | {
            "asin": "X",
            "parent_asin": key,
            "user_id": user,
            "timestamp": 1588687728923,
        }

    items = [
        item("A", "Laptops", {"Screen Size": "14 Inches", "Item Weight": "3 pounds"}),
        item("B", "Laptops", {"Standing screen display size": "15.6 Inches"}),
        item("C", "Tablets", {}),
    ]
    reviews = [review("A", "u1"), review("A", "u2"), review("B", "u1"), review("B", "u1")]
    files = (gzip.compress(as_lines(records).encode()) for records in (items, reviews))
    return read(*files, domain=LAPTOPS, **options)


def test_amazon_reviews_2023():
    imported = amazon()
    assert imported.values("screen") == [14, 15.6, None]
    assert imported.products[0].values["weight"] == 1.361
    assert imported.products[0].picture == "https://shop.example/l.jpg"
    assert [(r.product, r.reviewer, str(r.date)) for r in imported.reviews] == [
        (key, user, "2020-05-05") for key, user in [("A", "u1"), ("A", "u2"), ("B", "u1")]
    ]


def test_an_amazon_id_is_a_link():
    assert (
        read("asin,title\nB000000001,A\n").products[0].url == "https://www.amazon.com/dp/B000000001"
    )
    assert read("id,title\nB000000001,A\n").products[0].url == ""


def test_filters():
    imported = amazon(category="laptops", least_reviews=2)
    assert (imported.names, imported.each("product")) == (["Arvo A"], ["A", "A"])
    assert imported.report.skipped == {
        "in another category": 1,
        "too few reviews": 1,
        "a review of no product in the catalog": 2,
    }
    with pytest.raises(InputError, match="no products that pass the filters"):
        amazon(category="kettles")
    with pytest.raises(InputError, match="--least-reviews"):
        amazon(least_reviews=3)


def test_our_own_export_is_taken_as_it_stands():
    imported = read(
        "id,name,price,zoom,price_opinion,url\n"
        "1,Arvo Z1 5x Zoom Camera (Red),12.125,,3.1,\n"
        "2,Arvo Z1 5x Zoom Camera (Blue),,,,\n"
        "3,'=Case,,,,\n"
    )
    assert [(product.name, product.values) for product in imported.products] == [
        ("Arvo Z1 5x Zoom Camera (Red)", {"price": 12.125}),
        ("Arvo Z1 5x Zoom Camera (Blue)", {}),
        ("=Case", {}),
    ]


@pytest.mark.django_db
def test_what_export_catalog_writes_imports_again(tmp_path):
    table = 'id,name,price,RAM,weight\n1,=Arvo,"1,250.50",8,1.125\n2,=Arvo,999,16,\n'
    pipeline.import_files("shop", LAPTOPS, saved(tmp_path / "laptops.csv", table), None)
    call_command("export_catalog", "shop", stdout=(exported := io.StringIO()))
    assert (
        read(exported.getvalue(), domain=LAPTOPS).products == read(table, domain=LAPTOPS).products
    )
