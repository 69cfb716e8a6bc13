import json

import pytest
import tomli_w

from critiquing.domain import BUILT_IN, Domain, load_domain, parse_domain
from critiquing.types import InputError

KETTLES = 'name = "kettles"\nnoun = "kettle"\n[features.noise]\nlabel = "noise"\n'


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_domains_explain_every_feature_and_survive_storage(name):
    domain = load_domain(name)
    assert len(domain.keys) == 11 and domain.choice_keys
    assert all(feature.help for feature in domain.features.values())
    assert Domain.model_validate_json(domain.model_dump_json()).features == domain.features


def test_a_file_saved_with_a_byte_order_mark_loads(tmp_path):
    (tmp_path / "kettles.toml").write_text(KETTLES, encoding="utf-8-sig", newline="\r\n")
    assert load_domain(tmp_path / "kettles.toml").keys == ("noise",)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("direction = 'up'", r"features\.noise\.direction"),
        ("direction = 'target'", "needs a target"),
        ("direction = 'choice'", "at least one feature"),
        ("range = [2, 1]", "lowest plausible"),
        ("colour = 1", r"features\.noise\.colour"),
        ("oops", "line 5"),
    ],
)
def test_a_mistake_is_named(more, message):
    with pytest.raises(InputError, match=message):
        parse_domain(f"{KETTLES}{more}\n")


def test_an_unknown_domain_lists_the_built_in_ones():
    with pytest.raises(InputError, match="cameras, hotels, laptops"):
        load_domain("phones")


@pytest.mark.parametrize(
    "deep",
    [
        f"a = {'[' * 5000}{']' * 5000}",
        f"a = {'[' * 40}{']' * 40}",
        f"a = {'{b = ' * 5000}1{'}' * 5000}",
        f"{'a.' * 100_000}b = 1",
        f"[{'a . ' * 100_000}b]",
        "a = {" + '"b".' * 100_000 + "c = 1}",
    ],
    ids=range(6),
)
def test_deep_nesting_is_refused(deep):
    with pytest.raises(InputError, match="more than 32 levels deep"):
        parse_domain(f"{KETTLES}{deep}\n")


def test_an_endless_number_is_refused():
    with pytest.raises(InputError, match="too long"):
        parse_domain(f"{KETTLES}step = {'9' * 5000}\n")


@pytest.mark.parametrize("pattern", ["a{3000000}", "(?:a{999}){999}", "(" * 20 + "ab" + ")+" * 20])
def test_a_pattern_that_would_fill_the_memory_is_refused(pattern):
    with pytest.raises(InputError, match=r"features\.noise\.reading\.patterns.*too large"):
        parse_domain(f"{KETTLES}reading.patterns = ['{pattern}']\n")


def test_limits_hold_for_new_domains_and_not_for_stored_ones():
    features = {f"f{number}": {"label": "a"} for number in range(201)}
    domain = {"name": "kettles", "noun": "kettle", "features": features}
    with pytest.raises(InputError, match="may have 200 features, and this has 201"):
        parse_domain(tomli_w.dumps(domain))
    stored = json.dumps(domain | {"listings": {"never": ["a{5000}"]}})
    assert len(Domain.model_validate_json(stored).keys) == 201
