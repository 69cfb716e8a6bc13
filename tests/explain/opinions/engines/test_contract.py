"""What holds for both engines."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from critiquing.domain import BUILT_IN, load_domain, parse_domain
from critiquing.types import InputError
from explain.opinions import load_engine, quotation

WORDS = """zoom battery life screen heavy light pictures price too not no isn't could be better
    great awful but except and than my old camera wish if is the very . , ! ? : ( - ... &amp; &#39;
    &#1; &#xD800; <br> 👍 İ ß ² ٣/5 4/5 1.5"""
PIECES = [*WORDS.split(), "READ MORE"]
TEXTS = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from([" ", " ", "", "\n"])),
    max_size=30,
).map(lambda parts: "".join(piece + gap for piece, gap in parts))


@pytest.fixture(scope="module", params=["default", "published"])
def engine(request):
    if request.param == "published":
        return request.getfixturevalue("published")
    return load_engine("default", load_domain("cameras"))


@given(st.lists(TEXTS, max_size=4))
def test_any_text_gives_well_formed_opinions_whatever_is_mined_with_it(engine, texts):
    mined = engine.mine(texts)
    assert mined == [engine.mine([text])[0] for text in texts]
    for text, found in zip(texts, mined, strict=True):
        for each in found:
            assert each.feature in engine.domain.keys
            assert 1 <= each.score <= 5 and 0 <= each.clarity <= 1 and 0 <= each.certainty <= 1
            assert 0 <= each.start <= each.mark_start < each.mark_end <= each.end <= len(text)


def test_offsets_index_the_text_as_given(engine):
    text = "Tom &amp; I got it.<br>It has a &quot;wonderful&quot; zoom!!! READ MORE"
    [[opinion]] = engine.mine([text])
    assert text[opinion.start : opinion.end] == "It has a &quot;wonderful&quot; zoom!!!"
    assert quotation(text, opinion) == ('It has a "', 'wonderful" zoom', "!!!")


def test_the_fingerprint_follows_the_engine_and_the_vocabulary_only(engine):
    text = BUILT_IN["cameras"].read_text(encoding="utf-8")

    def fingerprint(old, new):
        assert old in text
        return load_engine("default", parse_domain(text.replace(old, new))).fingerprint

    same = fingerprint("step_share = 0.05", "step_share = 0.06")
    assert (same == engine.fingerprint) == (engine.name == "default")
    assert same != fingerprint("telephoto", "tele")
    assert same != fingerprint("camcorder", "drone")


def test_an_engines_fingerprint_ignores_what_only_the_other_reads(published, monkeypatch):
    def fingerprints(domain):
        return [load_engine(name, domain).fingerprint for name in ("default", "published")]

    text = BUILT_IN["cameras"].read_text(encoding="utf-8")
    before = fingerprints(parse_domain(text))
    after = fingerprints(parse_domain(text.replace("camcorder|ipad", "drone|ipad")))
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True]

    read = Path.read_bytes
    for changed, kept in [("spelling.py", [True, False]), ("weights.json", [False, True])]:
        monkeypatch.setattr(
            Path, "read_bytes", lambda p, name=changed: read(p) * (1 + (p.name == name))
        )
        after = fingerprints(parse_domain(text))
        assert [old == new for old, new in zip(before, after, strict=True)] == kept


def test_an_unknown_engine_is_named():
    with pytest.raises(InputError, match="'best' is not one of the opinion engines"):
        load_engine("best", load_domain("cameras"))
