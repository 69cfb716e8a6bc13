import pytest

from critiquing.domain import parse_domain
from critiquing.types import InputError
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.text import sentences, split_words


@pytest.mark.parametrize(
    "parts",
    [
        ["One thing.", "Another one!!", "and more"],
        ["It is 3.5 in vs. 2 in.", "Fine"],
        ["Got it in 2012.", "Loved it...", "really"],
        ["nice and sharp", "The rest is not"],
    ],
)
@pytest.mark.parametrize("gap", ["", "\n"])
def test_sentences_need_no_space_between_them(parts, gap):
    text = gap.join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


def test_words_take_a_standard_form():
    text = "Don’t buy: 8GB, light-weight - sooo goooood 👍 1/5"
    assert " ".join(split_words(text)) == "dont buy : 8 gb , light weight - soo good good bad"


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("easy|simple to use", "so simple to use", ["simple to use"]),
        ("worth the? money", "worth money, worth the money", ["worth money", "worth the money"]),
        ("fits * pocket", "fits in my pocket", ["fits in my pocket"]),
        ("fits * pocket", "fits well, unlike pocket ones", []),
        ("fits * pocket", "fits a b c d pocket", []),
        ("7..9 hours", "6 hours or 8.5 hours", ["8 hours"]),
        ("Wi-Fi", "wi fi", ["wi fi"]),
        ("battery", "two batteries", ["batteries"]),
    ],
)
def test_phrases(phrase, text, found):
    phrases, words = Phrases(), split_words(text)
    phrases.add([phrase], None, nouns=True)
    assert [" ".join(words[start:end]) for start, end, _ in phrases.find(words)] == found


def test_the_longest_phrase_wins():
    phrases = Phrases()
    phrases.add(["memory", "card"], "short")
    phrases.add(["memory card"], "long")
    assert phrases.find(["memory", "card", "memory"]) == [(0, 2, "long"), (2, 3, "short")]


@pytest.mark.parametrize("phrase", ["", "* zoom", "zoom lens?"])
def test_a_phrase_without_a_firm_start_and_end_is_refused(phrase):
    domain = f'name="a"\nnoun="a"\n[features.zoom]\nlabel="zoom"\nvocabulary.words=["{phrase}"]'
    with pytest.raises(InputError, match=r"features\.zoom\.vocabulary\.words\.0"):
        parse_domain(domain)
