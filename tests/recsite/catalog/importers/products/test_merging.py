import pytest

from tests.recsite.catalog.importers.imports import LAPTOPS, read


def names(table):
    return read(table, domain=LAPTOPS).names


@pytest.mark.parametrize(
    ("header", "one", "other", "count"),
    [
        ("Touchscreen", "Yes", "No", 2),
        ("Clavier", "AZERTY", "QWERTY", 2),
        ("Weight", "1.34", "1.37", 2),
        ("Image sensor", "CCD", "CMOS", 2),
        ("Model number", "DN14-100", "DN14-200", 2),
        ("Panel", "IPS", "", 1),
        ("Cache", "8 MB", "8.0mb", 1),
        ("Farbe", "Rot", "Blau", 1),
        ("Seller", "North", "South", 1),
        ("S.No", "1", "2", 1),
    ],
)
@pytest.mark.parametrize("key", ["id", "index"])
def test_any_specification_keeps_rows_apart(key, header, one, other, count):
    found = names(f"{key},name,price,{header}\n1,Dune 14,600,{one}\n2,Dune 14,700,{other}\n")
    assert len(found) == len(set(found)) == count


def test_colours_share_a_named_model_whatever_their_numbers():
    table = "name,colour,MPN\n{0},Silver,A-1\n{0},Blue,A-2\n"
    assert len(names(table.format("Solvenne Aster"))) == 1
    assert len(names(table.format('"15.6"" Laptop"'))) == 2


def test_twins_are_told_apart_by_their_names():
    title = '"Dune 15 Laptop, {}, 8GB RAM, 256GB SSD"'
    found = names(f"name\n{title.format('Intel')}\n{title.format('AMD')}\n")
    assert found == ["Dune 15 (Intel)", "Dune 15 (AMD)"]
    assert len(names("name,RAM\nDune 15 (2023),8\nDune 15 (2024),8\n")) == 2
