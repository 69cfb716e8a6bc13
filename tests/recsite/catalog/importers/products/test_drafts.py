import pytest

from recsite.catalog.importers import draft_features


def drafted(tmp_path, header, values, rows=80):
    lines = [f"name,{header}", *(f"P{row},{values[row % len(values)]}" for row in range(rows))]
    path = tmp_path / "products.csv"
    path.write_text("\n".join(lines))
    return {feature.label: feature.direction for feature in draft_features(path).values()}


@pytest.mark.parametrize(
    "header",
    ["is_amazon_choice", "Amazon's Choice", "isBestSeller", "is_prime", "Sponsored", "is_active"],
)
def test_a_shops_flags_are_not_proposed(tmp_path, header):
    assert drafted(tmp_path, f"{header},has_timer", ["true,no", "false,yes"]) == {"timer": "yes_no"}


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Latitude", ["52.1", "48.8"]),
        ("bought_in_last_month", ["50", "200"]),
        ("Bluetooth", ["v5.0", "v5.3"]),
        ("Type", ["simple", "variable"]),
        ("Voltage", ["230 V"]),
        ("Plug", ["EU"] * 19 + ["UK"]),
    ],
)
def test_what_helps_nobody_choose_is_not_proposed(tmp_path, header, values):
    assert drafted(tmp_path, header, values) == {}


def test_a_place_is_a_choice_even_among_many(tmp_path):
    cities = [f"{letter}ville" for letter in "ABCDEFGHIJKLMNOPQRST"]
    assert drafted(tmp_path, "City", cities) == {"city": "choice"}
    assert drafted(tmp_path, "Location", cities) == {"place": "choice"}
    assert drafted(tmp_path, "Finish", cities) == {}
    found = drafted(tmp_path, "Board,Style,Theme,Chain,City", ["a,a,a,a,Rome", "b,b,b,b,Oslo"])
    assert list(found) == ["city", "board", "style"]


def test_details_of_another_column_are_left_out(tmp_path):
    header = "Battery life,Battery cells,Battery type,Motor speeds"
    found = drafted(tmp_path, header, ["5 h,3 cells,lead,2 speeds", "9 h,4 cells,lithium,3 speeds"])
    assert list(found) == ["battery life", "motor speeds"]
