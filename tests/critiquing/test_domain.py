import pytest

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
