import pytest

from critiquing.domain import parse_domain, patterns
from critiquing.types import InputError
from tests.recsite.catalog.importers.imports import listings

KETTLES = """name = "kettles"
noun = "kettle"
[features.capacity]
label = "water capacity"
direction = "more"
"""
SLOW = r"(a|aa)+\d"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(patterns, "ATTEMPT_SECONDS", 0.02)
    monkeypatch.setattr(patterns, "SPARE_SECONDS", 0.06)
    yield
    patterns.compiled.cache_clear()


@pytest.mark.parametrize(
    ("rule", "owner"),
    [
        (f"reading.patterns = ['{SLOW}']", "water capacity"),
        (f"reading.patterns = ['\\d']\nreading.ignore = ['lid', '{SLOW}', 'b']", "water capacity"),
        (f"reading.patterns = ['\\d']\nreading.spellings = [['{SLOW}', '']]", "water capacity"),
        (f"reading.tiers = [{{pattern = '{SLOW}', value = 1, label = 'a'}}]", "water capacity"),
        (f"[listings]\nnever = ['lid', '{SLOW}']", "listings"),
        (f"[listings.details.plug]\npatterns = ['{SLOW}']", "plug"),
    ],
)
def test_a_slow_pattern_is_stopped_and_named(rule, owner):
    with pytest.raises(InputError) as error:
        listings(["a" * 60], domain=parse_domain(KETTLES + rule))
    assert f"The pattern '{SLOW}' of “{owner}” is too slow" in str(error.value)


def test_so_is_one_that_is_a_little_slow_on_every_row():
    domain = parse_domain(f"{KETTLES}reading.patterns = ['{SLOW}']")
    rows = [[f"{number} {'a' * 17}"] for number in range(2000)]
    assert len(listings(*rows[:2], domain=domain).products) == 2
    with pytest.raises(InputError, match="too slow"):
        listings(*rows, domain=domain)


def test_replacements_cannot_double_a_text_for_ever():
    doubling = ", ".join(["['a', 'aa']"] * 40)
    domain = parse_domain(f"{KETTLES}[listings]\nspellings = [{doubling}]")
    with pytest.raises(InputError, match="The pattern 'a' of “listings”"):
        listings(["a"], domain=domain)
