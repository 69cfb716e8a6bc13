import pytest

from tests.recsite.catalog.importers.imports import read


@pytest.mark.parametrize(
    "table",
    [
        "id,product,price,title,text,stars\n"
        "1,Trek,99,Good,It is light.,5\n2,Trek,99,Bad,It is slow.,2\n"
        "3,Vista,80,Fair,It will do.,3\n",
        "asin,title,price,rating,review_rating,review_title,review_body,helpful\n"
        "a,Trek,99,3.5,5,Good,It is light.,7\na,Trek,99,3.5,2,Bad,It is slow.,0\n"
        "b,Vista,80,4.1,3,Fair,It will do.,1\n",
        "title,price,summary,comment,rating\n"
        "Trek,99,Good,It is light.,5\n,,Bad,It is slow.,2\nVista,80,Fair,It will do.,3\n",
        "name,price,reviews.title,reviews.text,reviews.rating\n"
        "Trek,99,Good,It is light.,5\nTrek,99,Bad,It is slow.,2\nVista,80,Fair,It will do.,3\n",
    ],
    ids=["the reviews' ids", "the product's title and rating", "merged cells", "paths"],
)
def test_one_table_holds_both(table):
    imported = read(table)
    assert (imported.names, imported.values("price")) == (["Trek", "Vista"], [99, 80])
    names = {product.id: product.name for product in imported.products}
    assert [(names[r.product], r.stars, r.title, r.text) for r in imported.reviews] == [
        ("Trek", 5, "Good", "It is light."),
        ("Trek", 2, "Bad", "It is slow."),
        ("Vista", 3, "Fair", "It will do."),
    ]
    assert imported.entries == []


@pytest.mark.parametrize(
    ("header", "one", "other"),
    [("reviews", "12 reviews", "7 reviews"), ("comment", "Sells well", "Last one")],
)
def test_counts_and_remarks_are_no_reviews(header, one, other):
    assert read(f"name,rating,{header}\nTrek,4,{one}\nVista,3,{other}\n").reviews == []
