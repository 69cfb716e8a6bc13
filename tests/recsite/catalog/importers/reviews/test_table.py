import datetime

import pytest

from critiquing.types import InputError
from recsite.catalog.importers.reviews import table
from tests.recsite.catalog.importers.imports import LAPTOPS, TWO_CAMERAS, as_csv, read


def with_column(header, cells, **options):
    rows = [["a", f"Review {number}", cell] for number, cell in enumerate(cells)]
    return read(TWO_CAMERAS, as_csv([["product", "text", header], *rows]), **options)


@pytest.mark.parametrize(
    ("cells", "stars"),
    [
        (["5", "4.5", "3,5", "0", ""], [5, 4.5, 3.5, None, None]),
        (["4.0 out of 5 stars", "8/10", "60%", "★★☆☆☆", "Five Stars"], [4, 4, 3, 2, 5]),
        (["10", "8", "3", "0"], [5, 4, 1.5, 1]),
        (["100", "80", "20"], [5, 4, 1]),
        (["5", "4", "4", "3", "1", "55"], [5, 4, 4, 3, 1, None]),
    ],
)
def test_ratings_become_stars(cells, stars):
    assert with_column("rating", cells).each("stars") == stars


@pytest.mark.parametrize("cells", [["7", "6", "2"], ["18", "12"], ["0", "1", "1"], ["5", "4", "9"]])
def test_a_doubtful_scale_stops(cells):
    with pytest.raises(InputError, match=r"reviews, row \d, column 'rating'.*--rating-scale"):
        with_column("rating", cells)


def test_the_scale_can_be_named():
    assert with_column("rating", ["4"], rating_scale=10).each("stars") == [2]
    assert with_column("Rating (out of 20)", ["12"]).each("stars") == [3]


def test_a_larger_scale_that_shows_late_stops(monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_ROWS", 10)
    with pytest.raises(InputError, match="--rating-scale"):
        with_column("rating", ["3"] * 10 + ["9"] * 10)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024-01-31T23:10:00Z", "2024/1/31", "20240131", "45322"),
        *("31/01/2024", "1/31/24", "31.01.2024 09:00", "31 Jan 2024", "31-Jan-24"),
        *("Reviewed in Canada on January 31, 2024", "1706700000", "1706700000123"),
    ],
)
def test_dates(cell):
    assert with_column("date", [cell]).each("date") == [datetime.date(2024, 1, 31)]


def test_the_order_of_day_and_month_is_settled_by_the_column_or_named():
    def month(cells, **options):
        return with_column("date", cells, **options).each("date")[0].month

    assert month(["01/02/2024", "25/02/2024"]) == month(["01/02/2024"], date_order="dmy") == 2
    assert month(["01/02/2024", "02/25/2024"]) == 1
    with pytest.raises(InputError, match=r"reviews, row 3, column 'date'.*--date-order"):
        month(["03/03/2024", "01/02/2024"])


def test_an_unreadable_date_or_rating_costs_only_itself():
    imported = read(TWO_CAMERAS, "product,text,rating,date\na,Fine,good,last week\n")
    assert imported.reviews[0][2:6] == (None, "", "Fine", None)
    assert imported.report.set_aside == {"rating cannot be read": 1, "date cannot be read": 1}


def test_text_is_cleaned_and_stays_text():
    text = " Tom &amp; I<br />like <b>it</b> &copy=1\r\n\0\ud800READ MORE"
    (review,) = read(TWO_CAMERAS, [{"product": "a", "text": text}]).reviews
    assert review.text == "Tom & I\nlike it &copy=1"


def test_a_review_counts_once_for_each_listing_that_has_it():
    products = "id,name\nred,Arvo Z1 Camera (Red)\nblue,Arvo Z1 Camera (Blue)\nz2,Arvo Z2 Camera\n"
    imported = read(
        products, "product,text\nred,Fine\nblue,Fine\nz2,Fine\nblue,Poor\nred,Fine\nz9,Lost\nz2,\n"
    )
    assert imported.each("product") == ["red", "blue", "z2", "blue"]
    first, _, second, third = imported.each("identity")
    assert first == second != third
    assert imported.report.skipped == {
        "a repeated review": 1,
        "a review of no product in the catalog": 1,
        "an empty review": 1,
    }


def test_ids_and_authors_tell_equal_words_apart():
    assert len(read(TWO_CAMERAS, "id,product,text\n1,a,Fine\n2,a,Fine\n2,a,Fine\n").reviews) == 2
    assert len(read(TWO_CAMERAS, "author,product,text\nx,a,Fine\ny,a,Fine\n").reviews) == 2
    one, other = (read(TWO_CAMERAS, f"id,product,text\n1,a,{text}\n") for text in ("Fine", "Poor"))
    assert one.each("identity") != other.each("identity")


def test_a_display_name_is_no_reviewer():
    assert with_column("author", ["A Customer"]).each("reviewer") == [""]
    assert with_column("user_id", ["U7"]).each("reviewer") == ["U7"]


def test_reviews_find_their_products_by_any_key():
    products = "product_name,Laptop Name,sku\nArvo Bo...,Arvo Book,12\n"
    for key in ["product_name\nArvo Bo...", "product\nArvo Book", "product\n12.0"]:
        header, cell = key.split("\n")
        imported = read(products, f"{header},review\n{cell},Fine\n", domain=LAPTOPS)
        assert (imported.names, imported.each("product")) == (["Arvo Book"], ["12"])


@pytest.mark.parametrize(
    ("table", "field"), [("x,text\nz,b\n", "product"), ("product,x\na,b\n", "text")]
)
def test_a_missing_column_names_the_option(table, field):
    with pytest.raises(InputError, match=f"--map review.{field}=COLUMN"):
        read(TWO_CAMERAS, table)


def test_any_column_that_names_the_products_joins_them_unless_it_is_numbers():
    assert read(TWO_CAMERAS, "Gadget,text\nArvo Two,Fine\n").each("product") == ["b"]
    with pytest.raises(InputError, match=r"--map review\.product"):
        read("id,name\n1,Arvo One\n2,Arvo Two\n", "votes,text\n2,Fine\n")


@pytest.mark.parametrize(
    ("header", "shown", "unseen"),
    [
        ("comment_approved", "1", "0"),
        ("Moderation Status", "APPROVED", "SUBMITTED"),
        ("published", "TRUE", "FALSE"),
        ("hidden", "false", "true"),
        ("State", "NE", "Not Approved"),
        ("Statut", "Publié", "En attente"),
        ("curated,published", "ok,true", "not-yet,false"),
    ],
)
def test_reviews_that_a_shop_does_not_show_are_left_out(header, shown, unseen):
    imported = read(TWO_CAMERAS, f"product,text,{header}\na,Seen,{shown}\na,Unseen,{unseen}\n")
    assert (imported.each("text"), imported.report.skipped.total()) == (["Seen"], 1)


def test_bare_stars_count_each_unless_one_person_gave_them():
    rows = "a,5,,Anonymous\n" * 3 + "a,4,,buyer_1\n" * 2
    assert read(TWO_CAMERAS, f"product,rating,text,author\n{rows}").each("stars") == [5, 5, 5, 4]


def test_a_review_of_the_shop_is_not_given_to_the_product_above():
    imported = read(TWO_CAMERAS, "product,text\na,One\n,Fast delivery\n,Kind staff\na,Two\n")
    assert imported.each("text") == ["One", "Two"]


@pytest.mark.parametrize(
    ("written", "read_as"),
    [
        ("&lt;p&gt;Good &amp;amp; light&lt;/p&gt;", "Good & light"),
        ("<p>One</p><p>Two</p><style>p {}</style>", "One\nTwo"),
        ("I <3 it: <b>a<b and b>c</b> <model name>", "I <3 it: a<b and b>c <model name>"),
    ],
)
def test_markup_goes_and_text_stays(written, read_as):
    assert read(TWO_CAMERAS, [{"product": "a", "text": written}]).each("text") == [read_as]


def test_a_stray_quotation_mark_far_down_swallows_no_review():
    rows = "".join(f"a\t5\tReview {n}\n" for n in range(300))
    last = 'a\t5\t"Two\nlines"\na\t2\t"Never closed\nb\t3\tFine\nb\t4\tFor a 15"\n'
    imported = read(TWO_CAMERAS, f"product\trating\ttext\n{rows}{last}")
    assert imported.each("text")[300:] == ["Two\nlines", '"Never closed', "Fine", 'For a 15"']
