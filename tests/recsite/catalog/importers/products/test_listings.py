import pytest

from critiquing.domain import parse_domain
from critiquing.types import InputError
from tests.recsite.catalog.importers.imports import CAMERAS, LAPTOPS, as_csv, listings, read


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("16.1 Mega Pixel, 20x Intelligent Zoom", {"resolution": 16.1}),
        ("20x Intelligent Zoom; 10x optical zoom", {"zoom": 10}),
        ("4x digital zoom and 3x optical, for a combined 12x zoom", {"zoom": 3}),
        ("Digital zoom: 4x\nOptical zoom: 7 x", {"zoom": 7}),
        ("A 22x wide-angle zoom", {"zoom": 22}),
        ("With a 2x Telephoto Zoom Lens and a 50-inch tripod", {}),
        ("14 million effective pixels on a 1/2.3-inch sensor", {"resolution": 14}),
        ('1/1.7" CMOS behind a 3" tilting LCD', {"screen": 3}),
        ('A 1.5" front LCD and a 2.7-inch rear LCD', {"screen": 2.7}),
        ("Makes 4 x 5 inch prints to display", {}),
        ('3" LCD screen protector', {}),
        ("Weighs only 7 ounces; 1,200 shots per charge", {"weight": 198.4, "battery": 1200}),
        ("Up to 60 shots per second over 3G", {}),
    ],
)
def test_values_in_bullet_points(text, values):
    (camera,) = listings(["Arvo Z1 Camera", "", text]).products
    assert {key: value for key, value in camera.values.items() if key != "waterproof"} == values


@pytest.mark.parametrize(
    ("name", "values"),
    [
        (
            "Arvo Core i5 - (8 GB/512 GB SSD/4 GB Graphics) Laptop (14 Inch, 1.4 Kg)",
            (6, 8, 512, 14),
        ),
        ("Notebook Arvo Ryzen 7-5700U, 16GB RAM, SSD 256GB, 15,6', Cinza", (8, 16, 256, 15.6)),
        ("Notebook Arvo I3 1005g1, 8gb, Ssd 1tb, 14 Polegadas", (4, 8, 1024, 14)),
        ("Arvo Celeron 11.6 HD Laptop 4GB RAM 64GB eMMC, 1TB cloud", (2, 4, 64, 11.6)),
        (
            'Arvo 17.3" Core i9, RTX 4060 8GB, 32GB DDR5, 512GB M.2 SSD + 1TB HDD',
            (10, 32, 1536, 17.3),
        ),
    ],
)
def test_values_in_a_name(name, values):
    (laptop,) = listings([name], domain=LAPTOPS).products
    assert tuple(map(laptop.values.get, ["processor", "memory", "storage", "screen"])) == values


def test_a_tier_keeps_its_name():
    (laptop,) = read("name,cpu\nArvo,Intel Core i7 2.7GHz\n", domain=LAPTOPS).products
    assert (laptop.values, laptop.labels) == ({"processor": 8}, {"processor": "Core i7"})


def test_a_column_outranks_prose_and_prose_fills_its_gaps():
    assert read("name,zoom\nA1 5x zoom,10\nB1 5x zoom,\n").values("zoom") == [10, 5]


def test_a_listing_that_contradicts_itself_has_no_value():
    imported = listings(["Arvo Z1 16MP 42x Optical Zoom", "", "16.2 megapixels, 46x optical zoom"])
    assert (imported.values("resolution"), imported.values("zoom")) == ([16], [None])
    assert imported.report.set_aside == {"zoom is stated two ways": 1}


@pytest.mark.parametrize(
    ("bullets", "answer"),
    [
        ("Waterproof to 10 m", 1),
        ("Water, shock and freeze proof", 1),
        ("Splash resistant but not waterproof", 0),
        ("A 16 MP sensor", 0),
        ("A 16 MP sensor\nComes with a waterproof case", None),
        ("A 16 MP sensor in a weather-sealed body", None),
        ("Takes lovely pictures", None),
        ("", None),
    ],
)
def test_waterproof(bullets, answer):
    assert listings(["Arvo Z1 16MP Camera", "", bullets]).values("waterproof") == [answer]


def test_silence_says_no_only_where_nothing_else_speaks():
    assert read("name,waterproof,features\nArvo Z1,,A 16 MP sensor\n").values("waterproof") == [
        None
    ]
    imported = listings(["Arvo Z1 Camera", "90", "A 16 MP sensor"], ["Arvo Z1 Waterproof Camera"])
    assert imported.values("waterproof") == [None]


def test_one_listing_speaks_for_the_colours_and_bundles_of_a_model():
    imported = listings(
        ["Arvo Z10 16MP Digital Camera (Black) + 32GB Card + Case", "90", "5x zoom, 3-inch LCD"],
        ["Arvo Z10 16.1MP Digital Camera with 5x Optical Zoom and 3-Inch LCD (Red)", "Unavailable"],
        ["Arvo Z10 Digital Camera - Blue", "100"],
        ["Arvo Z10 16MP Digital Camera with 5x Optical Zoom (Silver)", "130"],
        ["ARVO Z-10 Pink 16 MP Camera with 5x Zoom", "120"],
    )
    (camera,) = imported.products
    assert (camera.id, camera.name) == ("L5", "Arvo Z10")
    assert camera.values == {"price": 120, "resolution": 16, "zoom": 5}
    assert sorted(camera.listings) == ["L1", "L2", "L3", "L4", "L5"]
    assert imported.report.merged == {"another listing of the same model": 4}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Sony DSC-Q55/B Camera", "Sony Cyber-shot DSCQ55R Q55 Digital Camera", True),
        ("Panasonic Lumix DMC-QZ5K Camera", "Panasonic QZ5 Camera (Blue)", True),
        ("Canon PowerShot Q260 IS Camera", "PowerShot Q260 by Canon", True),
        ("Canon Q260HS 12MP Camera", "Canon Q260 HS Camera", True),
        ("Arvo Z50-BK Camera", "Arvo Z50-WH Camera", True),
        ("Arvo Q-x 12 MP SLR (Black)", "Arvo Q-x 12 MP SLR with two lenses", True),
        ("Arvo Q-x 12 MP SLR", "Arvo Q-r 12 MP SLR", False),
        ("Arvo Z10 Camera", "Arvo Z100 Camera", False),
        ("Arvo Z10 Camera", "Arvo Z10 Mark II Camera", False),
        ("Arvo Z10 Camera", "Arvo Z10S Camera", False),
        ("Canon Z10 Camera", "Nikon Z10 Camera", False),
        ("Arvo Digital Camera (Z430)", "Arvo Digital Camera (Z480)", False),
        ("Arvo Z10 14MP Camera", "Arvo Z10 16MP Camera", False),
        ("Camera 1", "Camera 2", False),
        ("Camera 10", "Camera 20", False),
        ("Arvo Camera Mini", "Arvo Camera Max", False),
    ],
)
def test_which_names_are_one_model(one, other, same):
    assert len(set(listings([one], [other]).names)) == (1 if same else 2)


def test_configurations_stay_apart_and_are_named_for_what_differs():
    rows = [
        ["1", "8", "GTX 1050"],
        ["2", "16", "GTX 1050"],
        ["3", "16", "GTX 1060"],
        ["4", "8", "GTX 1050"],
    ]
    table = as_csv([["name", "id", "RAM", "GPU"], *(["Arvo Book", *row] for row in rows)])
    assert read(table, domain=LAPTOPS).names == [
        "Arvo Book (8 GB)",
        "Arvo Book (16 GB, GTX 1050)",
        "Arvo Book (16 GB, GTX 1060)",
    ]


def test_a_listing_that_fits_two_configurations_joins_neither():
    assert len(read("id,name,zoom\n1,Arvo,5\n2,Arvo,10\n3,Arvo,\n").products) == 3


@pytest.mark.parametrize(
    ("domain", "name", "kept"),
    [
        (CAMERAS, "Leather Camera Case for Arvo Z10", False),
        (CAMERAS, "Spare Battery for Arvo Z10 Digital Camera", False),
        (CAMERAS, "Arvo 50mm f/1.8 Camera Lens", False),
        (CAMERAS, "Arvo Mini 8 Instant Film Camera", True),
        (CAMERAS, "A Guide to Digital SLR Photography [Paperback]", False),
        (CAMERAS, "Outdoor 2MP Security Camera", False),
        (CAMERAS, "Arvo Z10 Digital Camera with Case, Lens and Field Guide", True),
        (CAMERAS, "Arvo Z10 Compact Interchangeable Lens Camera", True),
        (CAMERAS, "Arvo Digital Camera for Kids", True),
        (LAPTOPS, "Arvo 16 GB Handheld Gaming PC", False),
        (LAPTOPS, "Laptop Sleeve, 14 inch", False),
        (LAPTOPS, "Arvo Desktop, Core i5, 16GB RAM", False),
        (LAPTOPS, "Arvo Laptop 8GB RAM with Mouse and Bag", True),
    ],
)
def test_what_is_a_product_of_the_domain(domain, name, kept):
    imported = listings(["Arvo One"], [name], domain=domain)
    assert imported.report.skipped == ({} if kept else {"another kind of product": 1})


def test_a_name_that_shows_nothing_among_names_that_do_is_left_out():
    cameras = [[f"Arvo Z{number} Digital Camera"] for number in range(20)]
    assert listings(*cameras, ["Songs of the Sea"]).report.skipped == {"another kind of product": 1}


def test_ids_without_a_column_do_not_depend_on_order_or_price():
    def ids(*rows):
        imported = read(as_csv([["name", "zoom", "price"], *rows]))
        return {product.values["zoom"]: product.id for product in imported.products}

    first = ids(["Arvo", 5, 10], ["Arvo", 10, 20], ["B" * 300, 3, 30])
    again = ids(["B" * 300, 3, 35], ["Arvo", 10, 25], ["Arvo", 5, 15])
    assert again == first
    assert len(set(first.values())) == 3
    assert max(map(len, first.values())) <= 200


@pytest.mark.parametrize(
    "rule", ["colours = ['(']", "colours = ['x?']", r"spellings = [['a', '\1']]"]
)
def test_a_domain_with_a_faulty_pattern_is_refused(rule):
    with pytest.raises(InputError, match="listings"):
        parse_domain(f"name = 'a'\nnoun = 'a'\n[features.a]\nlabel = 'a'\n[listings]\n{rule}")


def test_without_rules_for_models_any_unread_specification_keeps_listings_apart():
    domain = parse_domain(
        'name = "earbuds"\nnoun = "pair"\n[features.price]\nlabel = "price"\ndirection = "less"\n'
        '[features.battery]\nlabel = "battery"\ndirection = "more"\nunit = "h"'
    )
    table = [
        ["name", "price", "battery", "plug", "colour", "stock"],
        ["Buds", 99, "6 h", "USB-C", "black", 3],
        ["Buds", 95, "6 h", "USB-C", "white", 8],
        ["Buds", 119, "6 h", "Lightning", "black", 3],
        ["Cans", 50, "wired", "jack", "black", 3],
        ["Cans", 70, "replaceable", "jack", "black", 3],
    ]
    imported = read(as_csv(table), domain=domain)
    assert imported.names == [
        "Buds (USB-C)",
        "Buds (Lightning)",
        "Cans (wired)",
        "Cans (replaceable)",
    ]


@pytest.mark.parametrize(
    ("domain", "one", "other"),
    [
        (CAMERAS, "GoPro HERO7 Silver Action Camera", "GoPro HERO7 White Action Camera"),
        (CAMERAS, "Arvo 7 Full-frame Mirrorless Camera", "Arvo W2 Wide Lens Vlog Camera"),
        (LAPTOPS, "Acer A515, 20GB, SSD 1TB", "Acer A515, 32GB, SSD 1TB"),
        (LAPTOPS, "Acer A515, 8GB RAM, Linux", "Acer A515, 8GB RAM, Windows 11"),
        (LAPTOPS, "Acer A515, 16GB RAM/4 GB Graphics", "Acer A515, 16GB RAM/6 GB Graphics"),
        (LAPTOPS, "HP G9, 32GB RAM, RTX A1000", "HP G9, 32GB RAM, RTX A2000"),
    ],
    ids=range(6),
)
def test_these_are_two_products(domain, one, other):
    assert len(listings([one], [other], domain=domain).products) == 2


def test_the_bullets_can_show_that_a_name_claims_too_much():
    name = "Arvo A7 Camera 4X Zoom with Waterproof Housing"
    imported = listings([name, 69, "Waterproof up to 131 ft when in its case\n4x digital zoom"])
    assert imported.values("zoom") == imported.values("waterproof") == [None]
    assert listings([name, 69, "8x digital zoom"]).values("zoom") == [4]


def test_accessories_with_specifications_are_left_out():
    others = ["Rigo Camera Cage for Sony A7", "F100 7 Inch Camera Field Monitor for DSLR"]
    assert listings(["Arvo A7 Camera"], *zip(others)).names == ["Arvo A7"]
    laptops = listings(["Arvo Book, 8GB RAM"], ["Memo 32GB DDR5 Laptop Memory"], domain=LAPTOPS)
    assert laptops.values("memory") == [8]


@pytest.mark.parametrize(
    ("description", "memory", "storage"),
    [
        ("RTX 4070 Ti 12GB, 32GB, 1TB SSD", 32, 1024),
        ("RTX 4060 16GB 512GB SSD", 16, 512),
        ("16GB RTX 4060 8GB 512GB SSD", 16, 512),
        ("6GB NVIDIA GeForce RTX 3060, 16GB, 512 SSD", 16, 512),
        ("8GB RX 7600S, 32GB, 2x1TB SSD", 32, 2048),
        ("Arc A370M 4GB, 16GB+512GB", 16, 512),
        ("16 Go RAM, SSD 1 To", 16, 1024),
        ("8GB RAM, 256GB SSD or 512GB SSD", 8, None),
    ],
)
def test_sizes_in_a_title(description, memory, storage):
    imported = listings([f"Dune Laptop, {description}"], domain=LAPTOPS)
    assert (*imported.values("memory"), *imported.values("storage")) == (memory, storage)


def test_sizes_in_a_cell():
    cells = [
        "4GB+64GB",
        "512GB SSD + 16GB",
        "8/512GB",
        "256SSD+1TB HDD",
        "SSD 512",
        "2 x 256GB SSD",
    ]
    rows = "".join(f"Model {n},{cell}\n" for n, cell in enumerate(cells))
    found = read(f"name,storage\n{rows}", domain=LAPTOPS).values("storage")
    assert found == [64, 512, 512, 1280, 512, 512]


@pytest.mark.parametrize(
    ("cells", "prices"),
    [
        (["Rp 15.990.000", "Rp 104.990.000"], [15_990_000, 104_990_000]),
        (["15990000", "7490000"], [15_990_000, 7_490_000]),
        (["€649", "€799", "€9999999"], [649, 799, None]),
        (["649", "799", "9999999"], [649, 799, None]),
    ],
)
def test_a_plausible_price_depends_on_the_currency(cells, prices):
    rows = "".join(f"Model {n},{cell}\n" for n, cell in enumerate(cells))
    assert read(f"name,price\n{rows}").values("price") == prices


def test_every_column_of_bullet_points_is_read():
    table = "name,bullet_point1,bullet_point2,description\nTrek,Small,5x optical zoom,Small\n"
    (product,) = read(table).products
    assert (product.bullets, product.values["zoom"]) == (("Small", "5x optical zoom"), 5)
    assert read(table, map={"bullets": "description"}).products[0].bullets == ("Small",)


def test_a_video_is_not_the_products_link():
    record = {"title": "Trek", "videos": [{"title": "Unboxing", "url": "https://shop.example/v"}]}
    assert read([record]).products[0].url == ""


@pytest.mark.parametrize(
    "headers", ["Preis (USD),Preis (€)", "USD price,EUR price", "price_usd,price_eur"]
)
def test_the_chosen_currency_picks_its_column(headers):
    assert read(f"name,{headers}\nTrek,100,90\n", currency="EUR").values("price") == [90]
