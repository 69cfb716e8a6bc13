import time

import pytest

from critiquing.domain import load_domain, parse_domain
from explain.opinions import Passage, load_engine, quotation
from tests.explain.opinions import labelled, marks, owners

HEADPHONES = """
name = "headphones"
noun = "headphone"
[features.price]
label = "price"
[features.battery_life]
label = "battery life"
[features.comfort]
label = "comfort"
vocabulary.words = ["comfort", "comfortable", "uncomfortable", "ear pad"]
[features.anc]
label = "Noise cancelling (ANC)"
vocabulary.words = ["noise cancelling"]
[features.mic]
label = "Microphone"
"""


@pytest.fixture(scope="module")
def engines():
    domains = [
        load_domain("cameras"),
        load_domain("laptops"),
        owners.HOTELS,
        parse_domain(HEADPHONES),
    ]
    return {domain.name: load_engine("default", domain) for domain in domains}


def scores(engine, text):
    return {key: score for key, (score, _) in engine.summarise(engine.mine([text])[0]).items()}


def sides(engine, text):
    found = scores(engine, text).items()
    return " ".join(f"{key}{'+' if score > 3 else '-'}" for key, score in found if score != 3)


CAMERAS = {
    "two features": [
        ("The zoom is great but the battery is terrible.", "zoom+ battery-"),
        ("Although the zoom is weak, the video is superb.", "zoom- video+"),
        ("zoom good screen bad", "zoom+ screen-"),
        ("good zoom bad screen", "zoom+ screen-"),
        ("The zoom and the screen are both wonderful.", "zoom+ screen+"),
        ("Pros: zoom, screen. Cons: battery, weight.", "zoom+ screen+ battery- weight-"),
        ("Everything is great except the battery.", "battery-"),
    ],
    "negation": [
        ("The screen is not bad.", "screen+"),
        ("The screen isn't very good.", "screen-"),
        ("No complaints about the battery.", "battery+"),
        ("The battery life could be better.", "battery-"),
        ("The battery life couldn't be better.", "battery+"),
        ("I wish the screen were bigger.", "screen-"),
        ("The video is not only sharp but also smooth.", "video+"),
        ("The battery never lasts more than an hour.", "battery-"),
        ("You can't get a better camera for that price.", "price+"),
        ("It is not too heavy.", "weight+"),
    ],
    "no feature word": [
        ("Way too heavy to carry around.", "weight-"),
        ("It dies in an hour.", "battery-"),
        ("Sadly the Fotomax is heavy.", "weight-"),
        ("It stopped working after two weeks.", "build-"),
    ],
    "sign depends on the feature": [
        ("Long battery life.", "battery+"),
        ("Cheap price.", "price+"),
        ("Cheap plastic.", "build-"),
        ("The screen is small.", "screen-"),
        ("The camera is small.", "weight+"),
    ],
    "look-alikes": [
        ("Great in low light.", "image_quality+"),
        ("The screen protector is terrible.", ""),
        ("The strap is heavy.", ""),
        ("We had heavy snow.", ""),
        ("I still love it.", ""),
    ],
    "another product": [
        ("My old camera was blurry.", ""),
        ("The battery on my previous camera was awful.", ""),
        ("My old camera had a terrible zoom, but this one's zoom is excellent.", "zoom+"),
        ("The pictures are better than my phone's blurry ones.", "image_quality+"),
    ],
    "another product, by a word of blame": [
        ("It replaced a more expensive camera.", ""),
        ("Most cameras get blurry when you move.", ""),
        ("I had enough of bulky cameras.", ""),
        ("It is an expensive camera.", "price-"),
        ("I broke it on a trip.", ""),
    ],
    "praise in negative words": [
        ("It is hard to take a bad picture.", "image_quality+"),
        ("I did not notice the battery life being short.", "battery+"),
        ("At this price it is difficult to beat.", "price+"),
        ("I have had very few problems with the video.", "video+"),
    ],
    "supposed or heard": [
        ("With a grip it might be too bulky.", ""),
        ("The reviews said that the battery was poor.", ""),
        ("I have no idea how durable it is.", ""),
        ("The battery would not charge.", "battery-"),
    ],
    "about something else": [
        ("No tutorials on the screen.", ""),
        ("The lenses are expensive.", ""),
        ("The screen is poor at this price.", "screen-"),
    ],
    "no opinion": [
        ("I put the battery in and turned it on.", ""),
        ("It has a 3 inch screen and 10x zoom.", ""),
        ("I have not tried the video yet.", ""),
        ("Is the battery good?", ""),
        ("I was looking for a good zoom.", ""),
    ],
    "as typed": [
        ("Great pictures.The battery sucks.zoom is superb", "image_quality+ battery- zoom+"),
        ("The screen isn&#39;t good &amp; the zoom is &quot;great&quot;", "screen- zoom+"),
        ("Battery 👍 screen 👎", "battery+ screen-"),
        ("ZOOM IS GOOOOD", "zoom+"),
        ("Zoom 9/10, screen 2/10", "zoom+ screen-"),
        ("I charged the battery on 1/5/2020.", ""),
    ],
}
LAPTOPS = [
    ("Long battery life but long start-up.", "battery+ processor-"),
    ("The battery lasts 10 hours.", "battery+"),
    ("The battery lasts only 2 hours.", "battery-"),
    ("The battery drains fast.", "battery-"),
    ("The speakers are loud.", "sound+"),
    ("The keyboard is loud.", "keyboard-"),
    ("The fan is loud.", ""),
    ("The memory card reader is broken.", ""),
]
HOTELS = [
    ("The staff at the desk were rude.", "service-"),
    ("The carpet was filthy.", "cleanliness-"),
    ("Clean, quiet and very central.", "cleanliness+ noise+ location+"),
    ("The place is hugely overpriced.", "price-"),
    ("Parking was easy but pricey.", ""),
    ("Room service is slow.", ""),
    ("We asked for a quiet room.", ""),
    ("The only drawback for us was the location.", "location-"),
    ("There was no street noise.", "noise+"),
]
PLAIN_LISTS = [
    ("Comfortable, but the microphone is awful.", "comfort+ mic-"),
    ("Not comfortable at all.", "comfort-"),
    ("Comfort is poor.", "comfort-"),
    ("The ear pads are lovely.", "comfort+"),
    ("The noise cancelling is superb.", "anc+"),
    ("Overpriced, and the battery dies quickly.", "price- battery_life-"),
]


@pytest.mark.parametrize(
    ("domain", "text", "expected"),
    [
        *(("cameras", *case) for kind in CAMERAS.values() for case in kind),
        *(("laptops", *case) for case in LAPTOPS),
        *(("hotels", *case) for case in HOTELS),
        *(("headphones", *case) for case in PLAIN_LISTS),
    ],
)
def test_sides(engines, domain, text, expected):
    assert sides(engines[domain], text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "La batería es muy mala y el zoom es excelente.",
        "Der Zoom ist super und das Display ist gut.",
        "Le zoom est excellent.",
        "Zoom отличный, супер video",
        "battery bahut kharab hai",
    ],
)
def test_other_languages_are_left_unscored(engines, text):
    assert engines["cameras"].mine([text]) == [[]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My Belmar had a terrible zoom.", ""),
        ("The battery on the QX-20 is awful.", ""),
        ("The Belmar's zoom is weak, but this one's zoom is excellent.", "zoom+"),
        ("The Arvo has a terrible zoom.", "zoom-"),
        ("Sharp pictures.", "image_quality+"),
    ],
)
def test_remarks_on_named_rivals_are_set_aside(engines, text, expected):
    rivals = frozenset(["belmar", "qx-20", "sharp"])
    assert sides(engines["cameras"], Passage(text, rivals)) == expected


@pytest.mark.parametrize(
    ("text", "by_stars"),
    [
        ("The zoom is terrible.", [-1, -1, -1]),
        ("The zoom is a bit slow.", [-1, -1, -1]),
        ("The zoom is excellent.", [1, 1, 1]),
        ("The battery is poor, but the rest is great.", [-1, -1, -1]),
        ("The battery is awful. The battery works for me and goes well with it.", [-1, -1, -1]),
        ("Great lens, but the camera is overpriced.", [-1, -1, -1]),
        ("The screen is small but bright enough.", [-1, -1, 0]),
        ("It is heavy, but that is not a problem.", [-1, -1, 0]),
        ("I put the battery in.", [0, 0, 0]),
    ],
)
def test_stars_settle_only_what_is_doubtful(engines, text, by_stars):
    engine = engines["cameras"]
    [found] = engine.mine([text])
    scores = [next(iter(engine.summarise(found, stars).values()))[0] for stars in (1, None, 5)]
    assert list(map(labelled.side, scores)) == by_stars


def test_a_word_stays_with_the_feature_that_the_domain_gives_it():
    domain = owners.short_domain("hotel", service="service", welcome="staff")
    assert sides(load_engine("default", domain), "Lovely staff.") == "welcome+"


def test_scores_are_graded(engines):
    words = ["awful", "bad", "a bit slow", "10x", "okay", "good", "great", "absolutely amazing"]
    graded = [scores(engines["cameras"], f"The zoom is {word}.")["zoom"] for word in words]
    assert graded == sorted(set(graded))
    assert graded[0] < 1.5 and graded[3] == 3 and graded[-1] > 4.7


def test_a_neutral_mention_counts_but_does_not_dilute(engines):
    engine = engines["cameras"]
    [found] = engine.mine(["I put the battery in. The battery is great."])
    assert engine.summarise(found) == {"battery": (found[1].score, 2)}


def test_the_mark_covers_the_negation(engines):
    text = "Hello there. Sadly it&#39;s not worth the money &amp; I am cross."
    [[opinion]] = engines["cameras"].mine([text])
    assert quotation(text, opinion) == ("Sadly it's ", "not worth the money", " & I am cross.")


@pytest.mark.parametrize(
    ("text", "is_clear"),
    [
        ("The zoom is excellent.", True),
        ("I love the zoom on this camera.", True),
        ("The zoom could be better.", True),
        ("The screen is big but is grainy.", False),
        ("It is impossible to use an accessory flash.", False),
        ("The best photos are taken at noon.", False),
        ("Reviewers say that the zoom is excellent.", False),
        ("The zoom is excellent on the Fotomax Z9.", False),
        ("Such cameras have an excellent zoom.", False),
        ("The flash between zoom steps is terrible.", False),
        ("The zoom is excellent" + ", and so on" * 10, False),
    ],
)
def test_only_plain_statements_are_clear(engines, text, is_clear):
    opinion = engines["cameras"].mine([text])[0][0]
    assert (opinion.clarity >= 0.5) == is_clear


@pytest.mark.parametrize(
    "unit", [".!", "zoom not too good ", "1,", "a", "&amp;", " ", "- ", "my old "]
)
def test_work_grows_in_step_with_odd_text(engines, unit):
    def seconds(size):
        start = time.process_time()
        engines["cameras"].mine([unit * (size // len(unit)) + "zoom"])
        return time.process_time() - start

    assert seconds(24_000) < 24 * seconds(3_000) + 0.1


def test_accuracy_on_the_sentences_kept_for_tuning(engines, real_data):
    folder, engine = real_data / "opinions", engines["laptops"]
    terms = labelled.semeval_terms(folder, "tune")
    assert labelled.side_accuracy(engine, terms) > 0.87
    assert labelled.class_accuracy(engine, terms) > 0.70
    assert labelled.pair_scores(engine, labelled.semeval_pairs(folder, "tune"))[0] > 0.73


def test_complaints_agree_with_guests_marks_in_the_cities_kept_for_tuning(engines, real_data):
    reviews = marks.hotel_reviews(real_data / "hotels", "tune")[::2]
    wrong, found = marks.against_marks(engines["hotels"], reviews)
    assert wrong < 0.18 and found > 0.38


def test_no_sentence_is_both_tuned_and_reported_on(real_data):
    folder = real_data / "opinions"

    def texts(part):
        terms, pairs = labelled.semeval_terms(folder, part), labelled.semeval_pairs(folder, part)
        return {term.sentence for term in terms} | {text for text, gold in pairs if gold}

    assert not texts("tune") & texts("report")
