from collections import Counter
from itertools import pairwise

import pytest

from critiquing.types import InputError
from explain.settings import NOT_IN_FORMAT_1
from recsite.studies.design import counterbalancing, schema
from recsite.studies.participants.questionnaires import worded
from recsite.studies.participants.stages import stages_of
from tests.recsite.studies.helpers import NO_QUESTIONS, PROLIFIC, make_design

STATEMENT = {"key": "a", "text": "It is good."}
CHOICE = STATEMENT | {"type": "choice", "options": ["x", "y"]}
HYPOTHESIS = {"statement": "s", "outcome": "trust", "condition": "ORG", "baseline": "Senti-ORG"}


def test_the_ready_made_conditions_differ_only_in_showing_opinions():
    senti_org = schema.ready_made()["senti-org"]
    assert senti_org.differences() == {"interface": ["senti-org", "org"]}
    assert senti_org.contact == ""
    assert [stage.kind for stage in stages_of(senti_org)] == [
        *("background", "scenario", "task", "after_task", "switching", "closing")
    ]
    checks = Counter(question.check for question in senti_org.questions.values())
    assert (checks["attention"], checks["manipulation"]) == (2, 1)


def test_a_design_survives_its_file():
    original = make_design(consent='Two\nlines, "quotes", \\ and """ é', recruiting=PROLIFIC)
    assert schema.read(original.to_toml().encode()) == original


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"conditions": [{"name": "ORG"}, {"name": "ORG"}]}, "“ORG” is used twice"),
        ({"conditions": [{"name": "ORG"}]}, "H1 needs the condition “Senti-ORG”"),
        ({"switching": False}, "H1 needs the outcome “switched”"),
        ({"hypotheses": [HYPOTHESIS | {"baseline": "ORG"}]}, "two different conditions"),
        ({"closing": [STATEMENT | {"key": "age"}]}, "“age” is used twice"),
        ({"closing": [STATEMENT | {"scale": "cycles"}]}, "“cycles” is used twice"),
        ({"closing": [CHOICE | {"options": ["x", "x"]}]}, "all different"),
        ({"closing": [CHOICE | {"check": "screening", "accept": ["x"]}]}, "among the background"),
        ({"closing": [STATEMENT | {"check": "attention", "accept": ["6"]}]}, "no possible answer"),
        ({"closing": [STATEMENT | {"check": "attention"}]}, "list what passes"),
        ({"recruiting": {"completion_url": "javascript:alert(1)"}}, "completion_url"),
        ({"recruiting": PROLIFIC | {"declined_code": "DONE42"}}, "used twice"),
        ({"recruiting": PROLIFIC | {"completion_url": "http://127.0.0.1/DONE42"}}, "in place of"),
        ({"scenarios": [{"catalog": "cams", "text": " "}]}, "at least 1 character"),
        ({"title": "a\0b"}, "title"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_an_incoherent_design_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        make_design(**changes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"title = ", "not valid TOML"),
        (b"format = 3", "later release"),
        (b"\xff\xfe", "UTF-8"),
        (b"a = " + b"[" * 5000, "32 levels deep"),
        (b"a." * 100_000 + b"b = 1", "32 levels deep"),
        (b"#" * 500_001, "at most"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        schema.read(content)


def test_an_address_with_no_place_for_a_code_is_only_for_finishers():
    recruiting = make_design(recruiting={"completion_url": "http://127.0.0.1/credit"}).recruiting
    assert list(map(recruiting.address, recruiting.codes)) == ["http://127.0.0.1/credit", *[""] * 3]


def test_an_attention_check_asks_for_the_same_words_on_either_scale():
    check = make_design(points=7).questions["attention_2"]
    assert "“Agree”" in check.text and (check.passing(5), check.passing(7)) == (["4"], ["6"])


def test_the_article_suits_the_kind_of_product():
    assert worded("A {product}, a new {product}", "air fryer") == "An air fryer, a new air fryer"
    assert worded("a {product}", "kettle") == "a kettle"


def test_empty_parts_are_no_stages():
    bare = make_design(**NO_QUESTIONS, switching=False, subjects="within")
    assert [stage.label for stage in stages_of(bare)] == [
        *("Scenario 1", "Task 1", "Scenario 2", "Task 2")
    ]


@pytest.mark.parametrize("conditions", range(2, 9))
@pytest.mark.parametrize("scenarios", [1, 2, 3])
def test_within_subjects_order_carry_over_and_scenario_are_balanced(conditions, scenarios):
    cells = counterbalancing.cells_for([range(conditions)], scenarios)
    assert all(sorted(task.condition for task in cell) == [*range(conditions)] for cell in cells)
    placed = Counter((place, *task) for cell in cells for place, task in enumerate(cell))
    assert len(placed) == conditions**2 * scenarios and len(set(placed.values())) == 1
    follows = Counter((a.condition, b.condition) for cell in cells for a, b in pairwise(cell))
    assert len(follows) == conditions * (conditions - 1) and len(set(follows.values())) == 1


def test_every_block_is_a_permutation_that_only_the_seed_decides():
    def sequence(seed):
        return [counterbalancing.in_blocks(turn, 3, 2, seed) for turn in range(600)]

    blocks = [tuple(sequence(1)[start : start + 6]) for start in range(0, 600, 6)]
    assert all(sorted(block) == [0, 0, 1, 1, 2, 2] for block in blocks)
    assert len(set(blocks)) > 40
    assert sequence(1) != sequence(2)


def test_a_design_of_format_1_gets_none_of_the_later_parts():
    text = (schema.READY_MADE / "senti-org.toml").read_text()
    assert all(each.settings.resemblance for each in schema.parse(text).conditions)
    old = schema.parse(text.replace("format = 2", "format = 1"))
    for design in (old, schema.parse(old.to_toml())):
        assert all(
            NOT_IN_FORMAT_1.items() <= dict(each.settings).items() for each in design.conditions
        )
