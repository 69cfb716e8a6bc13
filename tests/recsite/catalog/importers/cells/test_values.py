import pytest
from hypothesis import given
from hypothesis import strategies as st

from critiquing.domain import Domain, Feature, load_domain
from critiquing.types import InputError
from tests.recsite.catalog.importers.imports import CAMERAS, LAPTOPS, column, read

THINGS = Domain(
    name="things", noun="thing", features={"size": Feature(label="size", direction="more")}
)
STYLES = st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\xa0", ","), ("'", ".")])


def written(number, places, style):
    group, decimal = style
    return f"{number:,.{places}f}".translate({ord(","): group, ord("."): decimal})


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=6), st.integers(0, 4), STYLES)
def test_numbers_are_read_as_written_or_not_guessed(digits, places, style):
    numbers = [each / 10**places for each in digits]
    cells = [written(number, places, style) for number in numbers]
    assert column("size", cells, THINGS, decimal=style[1]).values("size") == numbers
    try:
        assert column("size", cells, THINGS).values("size") == numbers
    except InputError as error:
        assert places in (0, 3) and "--decimal" in str(error)


@given(
    st.lists(st.integers(500, 10**8), min_size=1, max_size=6),
    st.sampled_from([0, 2]),
    STYLES,
    st.sampled_from(
        [
            ("${}", "USD"),
            ("{} €", "EUR"),
            ("R$ {}", "BRL"),
            ("Rs.{}", "INR"),
            ("CHF {}", "CHF"),
            ("${} CAD", "CAD"),
        ]
    ),
)
def test_prices_are_read_as_written(cents, places, style, money):
    prices = [round(each / 100, places) for each in cents]
    imported = column("price", [money[0].format(written(price, places, style)) for price in prices])
    assert (imported.values("price"), imported.currency) == (prices, money[1])


@given(
    st.lists(st.integers(100, 2900), min_size=1, max_size=6),
    st.sampled_from([("g", 1), ("kg", 1000), ("Pounds", 453.59237), ("oz", 28.349523)]),
    STYLES,
    st.sampled_from(["cell", "close", "header", "option"]),
)
def test_units_are_converted(grams, unit, style, place):
    name, size = unit
    suffix = {"cell": f" {name}", "close": name}.get(place, "")
    cells = [written(each / size, 4, style) + suffix for each in grams]
    header = f"Weight ({name})" if place == "header" else "weight"
    imported = column(header, cells, units={"weight": name} if place == "option" else {})
    assert imported.values("weight") == pytest.approx(grams, rel=1e-3)


@pytest.mark.parametrize(
    ("domain", "key", "cell", "value"),
    [
        (CAMERAS, "price", "₹17,490₹35,99951% off", 17490),
        (CAMERAS, "price", "₹1,04,990", 104990),
        (CAMERAS, "price", "Was $399.00, now $299.00", 299),
        (CAMERAS, "price", "20% off: $80", 80),
        (CAMERAS, "price", "299,-", 299),
        (CAMERAS, "price", "1,228", 1228),
        (CAMERAS, "price", "1.228", 1228),
        (CAMERAS, "price", "１２９", 129),
        (CAMERAS, "price", "1.2995E+03", 1299.5),
        (CAMERAS, "resolution", "24 MP", 24),
        (CAMERAS, "zoom", "4x digital, 10x optical", 10),
        (CAMERAS, "zoom", "x12", 12),
        (CAMERAS, "weight", "1 lb 4 oz", 567),
        (CAMERAS, "weight", "approx. 420 g (14.8 oz)", 420),
        (CAMERAS, "waterproof", "Yes, to 10 m", 1),
        (CAMERAS, "waterproof", "FALSE", 0),
        (CAMERAS, "waterproof", "Not waterproof", 0),
        (CAMERAS, "brand", "FUJI", "Fujifilm"),
        (LAPTOPS, "weight", "1,5 kg", 1.5),
        (LAPTOPS, "weight", "1.250 kg", 1.25),
        (LAPTOPS, "weight", "1.250 g", 1.25),
        (LAPTOPS, "memory", "8 Gb", 8),
        (LAPTOPS, "memory", "8192 MB", 8),
        (LAPTOPS, "memory", "16GB DDR4 3200 MHz", 16),
        (LAPTOPS, "storage", "128GB SSD +  1TB HDD", 1152),
        (LAPTOPS, "storage", "256GB SSD + 256GB SSD", 512),
        (LAPTOPS, "screen", "33.78 cm (13.3 Inch)", 13.3),
        (LAPTOPS, "screen", '15,6"', 15.6),
        (LAPTOPS, "battery", "Up to 8 hours and 45 minutes", 8.75),
        (LAPTOPS, "processor", "AMD Ryzen 7 Octa Core", 8),
        (LAPTOPS, "processor", "6", 6),
    ],
)
def test_cells(domain, key, cell, value):
    imported = column(key, [cell], domain)
    assert (imported.values(key), imported.entries) == ([value], [])


@pytest.mark.parametrize("key", ["price", "weight", "waterproof", "brand"])
def test_unknown_stays_unknown(key):
    cells = [
        "",
        " ",
        "-",
        "?",
        "N/A",
        "NaN",
        "NULL",
        "Unavailable",
        "unknown",
        "#DIV/0!",
        "No data",
    ]
    imported = column(key, cells + ["0"] * (key in ("price", "weight")))
    assert (set(imported.values(key)), imported.entries) == ({None}, [])


@pytest.mark.parametrize(
    ("domain", "key", "cell", "reason"),
    [
        (CAMERAS, "price", "call us", "cannot be read"),
        (CAMERAS, "price", "1.2k", "cannot be read"),
        (CAMERAS, "price", "-$20", "is out of range"),
        (CAMERAS, "price", "1e999", "cannot be read"),
        (CAMERAS, "zoom", "5x digital", "cannot be read"),
        (CAMERAS, "resolution", "4608 x 3456", "cannot be read"),
        (CAMERAS, "screen", "30", "is out of range"),
        (CAMERAS, "waterproof", "maybe", "cannot be read"),
        (LAPTOPS, "battery", "42 Wh", "cannot be read"),
        (LAPTOPS, "battery", "6-8 hours", "cannot be read"),
        (LAPTOPS, "memory", "8 GB / 16 GB", "cannot be read"),
        (LAPTOPS, "processor", "Dual Core 2 GHz", "cannot be read"),
        (LAPTOPS, "processor", "Zentrix 5", "cannot be read"),
    ],
)
def test_what_is_not_the_value_is_set_aside(domain, key, cell, reason):
    imported = column(key, [cell], domain)
    assert (imported.values(key), imported.report.set_aside) == ([None], {f"{key} {reason}": 1})


def test_the_decimal_mark_is_settled_by_the_column_and_then_by_the_table():
    assert column("size", ["1.250", "2,5"], THINGS).values("size") == [1250, 2.5]
    assert column("size", ["1.250", "2.5"], THINGS).values("size") == [1.25, 2.5]
    assert read("name;size;other\nA;1.250;2,5\n", domain=THINGS).values("size") == [1250]
    assert read([{"name": "A", "size": 1.125}], domain=THINGS).values("size") == [1.125]


def test_a_doubtful_number_stops_with_its_place_and_the_option():
    with pytest.raises(
        InputError, match=r"products, row 3, column 'size'.*1\.25 or 1250.*--decimal"
    ):
        column("size", ["7", "1.250"], THINGS)
    with pytest.raises(InputError, match="--decimal"):
        column("price", ["12.500"])


def test_the_unit_of_bare_numbers():
    assert read("name,weight\n,kg\nA,0.5\n").values("weight") == [500]
    assert column("weight_lbs", ["2"], LAPTOPS).values("weight") == [0.9072]
    assert column("weight", ["3 lb", "4"], LAPTOPS).values("weight") == [1.361, 1.814]
    assert column("weight", ["1370", "2100"], LAPTOPS).values("weight") == [1.37, 2.1]
    with pytest.raises(InputError, match=r"row 2, column 'weight'.*kg or lb.*--units weight=kg"):
        column("weight", ["0.4", "0.6"])
    with pytest.raises(InputError, match="'litres' does not convert"):
        column("weight", ["1"], units={"weight": "litres"})


def test_currencies():
    assert column("Price_euros", ["10"]).currency == "EUR"
    assert read("name,price,currency\nA,$10,cad\n").currency == "CAD"
    assert column("price", ["$10"], currency="aud").values("price") == [10]
    assert column("price", ["10"]).currency == ""
    with pytest.raises(InputError, match=r"row 4, column 'price'.*--currency USD"):
        column("price", ["$10", "$20", "30 €"])
    imported = column("price", ["$10", "30 €"], currency="USD")
    assert imported.values("price") == [10, None]
    assert imported.report.set_aside == {"price is in another currency": 1}


def test_a_header_goes_to_the_feature_that_has_no_better_one():
    (laptop,) = read("Product,Ram,Memory,Inches\nA,8GB,128GB SSD,13.3\n", domain=LAPTOPS).products
    assert laptop.values == {"memory": 8, "storage": 128, "screen": 13.3}


def test_drives_in_two_columns_add_up():
    imported = read("name,ssd,hdd\nA,256 GB,1 TB\nB,0 GB,500 GB\n", domain=LAPTOPS)
    assert imported.values("storage") == [1280, 500]


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", "//shop.example/a", "file:///a.png", "../a.png", "http://["]
)
def test_only_web_addresses_are_kept(address):
    imported = read(
        f"name,url,picture\nA,{address},{address}\nB,https://shop.example/b,art/b.svg\n"
    )
    assert [(product.url, product.picture) for product in imported.products] == [
        ("", ""),
        ("https://shop.example/b", "art/b.svg"),
    ]
    assert imported.report.set_aside.total() == 2


@pytest.mark.parametrize(
    ("header", "cell", "key", "value"),
    [
        ("RAM", "2x 8 GB", "memory", 16),
        ("RAM", "16GB (2x8GB)", "memory", 16),
        ("RAM", "LPDDR4x 8GB", "memory", 8),
        ("Storage", "512GB x2", "storage", 1024),
        ("Storage", "1TB HDD, 256GB SSD", "storage", 1280),
        ("Storage", "256GB/512GB", "storage", None),
        ("Weight", "2 x 1.2 kg", "weight", None),
        ("Product Weight", "2 pounds", "weight", 0.9072),
        ("Battery", "6h (24h with a power bank)", "battery", 6),
        ("Battery", "90 min (4 h to charge)", "battery", 1.5),
        ("Battery (mAh)", "4000", "battery", None),
        ("Battery (Wh)", "24", "battery", None),
        ("Battery (Wh)", "9 h", "battery", 9),
        ("Processor", "AMD Ryzen™ 7 7730U", "processor", 8),
        ("Price", "Save $50 $199", "price", 199),
        ("Price (cents)", "129999", "price", 1299.99),
        ("Price", "$49/month", "price", None),
    ],
)
def test_a_cell_is_read_as_its_writer_meant_or_reported(header, cell, key, value):
    imported = column(header, [cell, cell], LAPTOPS)
    assert imported.values(key) == [value, value]
    assert imported.report.set_aside.total() == 2 * (value is None)


def test_a_digital_zoom_in_the_zoom_column_is_not_optical():
    assert column("Zoom", ["Digital 4x", "4x (digital)", "5x"]).values("zoom") == [None, None, 5]


@pytest.mark.parametrize("usual", ["Price", "Regular Price", "RRP"])
def test_a_product_that_is_not_on_sale_costs_its_usual_price(usual):
    table = f"name,{usual},Sale Price,Cost\nOne,500,400,1\nTwo,600,,1\nThree,700,0.00,1\nFour,,,9\n"
    assert read(table).values("price") == [400, 600, 700, None]
    assert read(table, map={"price": "Sale Price"}).values("price") == [400, None, None, None]


def test_a_sale_price_counts_where_the_domain_names_the_column_of_prices():
    table = "name,price,sale price\nArvo Inn,120,90\nBelmar Inn,200,\n"
    assert read(table, domain=load_domain("hotels")).values("price") == [90, 200]
