import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from critiquing.domain import parse_domain
from recsite.catalog.models import Catalog, Review
from tests.explain.opinions.test_discovery import KETTLES


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def test_opinions_prints_a_line_for_each_line(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes("\ufeffGreat zoom.\r\n\nI put the battery in.\u2028Too heavy.".encode())
    first, blank, last = map(json.loads, run("opinions", "--domain", "cameras", path).splitlines())
    assert (list(first), blank, list(last)) == (["zoom"], {}, ["battery", "weight"])
    assert first["zoom"] > last["battery"] == 3 > last["weight"]


def test_opinions_names_what_is_wrong(tmp_path):
    path = tmp_path / "lines.txt"
    with pytest.raises(CommandError, match="No such file"):
        run("opinions", "--domain", "cameras", path)
    path.write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(CommandError, match=r"Line 2 of .* is not UTF-8"):
        run("opinions", "--domain", "cameras", path)
    with pytest.raises(CommandError, match="toasters is neither a built-in domain"):
        run("opinions", "--domain", "toasters", path)


def features(*arguments):
    return set(parse_domain(run("discover_features", *arguments)).features)


def test_features_are_discovered_in_text_and_in_tables(tmp_path):
    lines, table = tmp_path / "reviews.txt", tmp_path / "reviews.csv"
    lines.write_text("\n".join(KETTLES))
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("stars", "blurb"), *((5, text) for text in KETTLES)])
    assert features(lines) == features(table, "--column", "blurb") == {"lid", "handle", "price"}
    with pytest.raises(CommandError, match="Name it with --column"):
        features(table)


def test_features_are_discovered_in_a_catalog(transactional_db):
    catalog = Catalog.objects.create(slug="kettles", name="Kettles")
    for number, text in enumerate(KETTLES):
        Review.objects.create(catalog=catalog, number=number, text=text)
    assert features("kettles") == {"lid", "handle", "price"}
    with pytest.raises(CommandError, match="toasters is neither a catalog nor a file"):
        features("toasters")


def test_discovered_features_are_given_as_json_with_all_their_words(tmp_path):
    lines = tmp_path / "reviews.txt"
    lines.write_text("\n".join(f"This fan is so quiet, {number}." for number in range(3)))
    found = json.loads(run("discover_features", lines, "--json"))
    assert found["noun"] == "fan"
    assert [(each["label"], each["words"]) for each in found["features"]] == [
        ("noise", ["noise", "quiet"])
    ]
