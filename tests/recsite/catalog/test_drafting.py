from recsite.catalog.drafting import draft_domain
from recsite.catalog.importers import Options, Report, read_catalog

PRODUCTS = """\
id,name,price,Battery backup,Screen size,Active noise cancellation,Padded strap,Fit
a,Arvo,$10,5 h,2 in,yes,yes,slim
b,Belmar,$20,9 h,3 in,no,no,slim
c,Corva,$30,7 h,4 in,yes,no,loose
d,Dunn,$40,6 h,2 in,no,yes,loose
"""
REMARKS = [
    "The battery is great.",
    "The display is poor.",
    "The ANC is great.",
    "The strap is awful.",
    "The fit is perfect.",
    "The pictures are great.",
]


def test_a_feature_in_both_the_columns_and_the_reviews_is_one_feature(tmp_path):
    products, reviews = tmp_path / "products.csv", tmp_path / "reviews.csv"
    products.write_text(PRODUCTS)
    rows = (f"{key},5,{remark} I love this watch {key}." for key in "abcd" for remark in REMARKS)
    reviews.write_text("\n".join(["product_id,rating,text", *rows]))
    domain = draft_domain("Watches", products, reviews, Options())
    assert {key: (each.label, each.direction) for key, each in domain.features.items()} == {
        "price": ("price", "less"),
        "battery": ("battery backup", "more"),
        "screen": ("display", "more"),
        "noise_cancelling": ("active noise cancellation", "yes_no"),
        "padded_strap": ("padded strap", "yes_no"),
        "fit_type": ("fit type", "choice"),
        "fit": ("fit", None),
        "strap": ("strap", None),
        "image_quality": ("picture quality", None),
    }
    assert "anc" in domain.features["noise_cancelling"].vocabulary.words
    values = read_catalog(domain, products, None, Options(), Report()).products[0].values
    assert list(values.values()) == [10, 5, 2, 1, 1, "slim"]


def test_the_real_hotels(real_data):
    files = (real_data / "hotels" / name for name in ("products.csv", "reviews.csv"))
    domain = draft_domain("Hotels", *files, Options())
    assert (domain.noun, domain.choice_keys) == ("hotel", ("city",))
    assert {"price", "location", "cleanliness", "noise", "service"} <= set(domain.keys)
