import hashlib

import pytest
from django.test import Client

from critiquing.types import InputError
from recsite.studies import amendments, lifecycle
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.design.schema import parse
from recsite.studies.models import Note, Study
from recsite.studies.participants import participation
from recsite.studies.participants.recruiting import TurnedAway
from tests.recsite.studies.helpers import (
    NO_QUESTIONS,
    PROLIFIC,
    Tab,
    Walker,
    arrive,
    complete,
    exported,
    make_study,
    table,
)

pytestmark = pytest.mark.usefixtures("catalog")


@pytest.mark.django_db(transaction=True)
def test_newcomers_get_an_amendment_and_the_export_says_who_saw_what(client, researcher):
    study = make_study(researcher)
    first, hashes = Walker(study).until("background"), [study.digest]
    tab = Tab(client, study, "background", 1)
    assert set(tab.response.context["form"].fields) >= {"text", "options", "reason"}
    assert "key" not in tab.response.context["form"].fields
    options = "Female\nMale\nAnother gender\nI would rather not say"
    assert "required" in tab.save(text="Your gender?", options=options)
    tab.save(reason="The board asked")
    hashes.append(study.digest)
    assert hashes[0] != hashes[1] and all(
        h in client.get(study.get_absolute_url()).text for h in hashes
    )

    first.open(first.link)
    assert "What is your gender?" in first.html
    first.fill_in(first.design.background, gender="Woman")
    second = Walker(study).until("background")
    assert "Your gender?" in second.html
    second.fill_in(second.design.background, gender="Female")

    export = exported(study)
    people = table(export, "participants")
    assert [(p["design_version"], p["design_sha256"]) for p in people] == [
        *zip("12", hashes, strict=True)
    ]
    files = (export.read(name) for name in ("design-v1.toml", "design.toml"))
    assert [hashlib.sha256(file).hexdigest() for file in files] == hashes
    given = [row["answer"] for row in table(export, "answers") if row["question"] == "gender"]
    assert given == ["Woman", "Female"]
    assert [data.answers["gender"] for data in data_of(study.cohort("real"))] == ["Female"] * 2
    entry = table(export, "journal")[-1]
    assert entry["kind"] == "amended" and entry["time"]
    assert all(part in entry["text"] for part in ("The board asked", "gender", hashes[1]))


def test_nobody_is_taken_to_agree_to_a_text_that_they_did_not_see():
    study = make_study()
    walker = Walker(study)
    walker.open(study.cohort("real").get_absolute_url())
    amendments.amend(study, None, study.design.revised(consent="New terms."), "Board")
    walker.send(consent="yes")
    assert "New terms." in walker.html and not study.people().exists()
    walker.send(consent="yes")
    assert study.people().get().design_version == 2


def test_raising_the_sample_size_lets_more_in(client, researcher):
    study = make_study(researcher, **NO_QUESTIONS, sample_size=2)
    complete(arrive(study, 1)), complete(arrive(study, 2))
    with pytest.raises(TurnedAway, match="full"):
        arrive(study, 3)
    assert "from 2 to 3" not in client.get(study.get_absolute_url()).text
    Tab(client, study, "sampling").save(sample_size=3, reason="More funds")
    assert arrive(study, 3).turn == 2
    assert "from 2 to 3" in client.get(study.get_absolute_url()).text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sample_size = 200", "sample_size = 199", "only be raised"),
        ("seed = 2014", "seed = 1", "only wording"),
        ('interface = "org"', 'interface = "list"', "only wording"),
        ('expect = "lower"', 'expect = "higher"', "only wording"),
        ("reversed = true", "reversed = false", "only wording"),
        ('"Woman",\n    "Man"', '"Man",\n    "Woman"', "only wording"),
        ('"Woman",', '"Woman", "Girl",', "only wording"),
        ('"Disagree",', '"Agree",', "only wording"),
        ('contact = "The research office, office@example.org"', 'contact = ""', "needs a contact"),
    ],
)
def test_anything_else_is_no_amendment(old, new, message):
    study = make_study()
    with pytest.raises(InputError, match=message):
        amendments.amend(study, None, parse(study.source.replace(old, new)), "Why not")
    assert Study.objects.get().digest == study.digest


def launched_wave(client, study):
    client.post(f"{study.get_absolute_url()}do/wave/")
    wave = Study.objects.latest("pk")
    lifecycle.launch(wave, None, wave.digest)
    return wave


def consent(study, member, browser=None):
    link = f"{study.cohort('real').get_absolute_url()}?PROLIFIC_PID={member}"
    return (browser or Client()).post(link, {"consent": "yes"}).status_code


def test_a_wave_turns_away_the_ids_that_are_still_held(client, researcher):
    first = make_study(researcher, recruiting=PROLIFIC)
    for member in ("purged", "withdrew"):
        consent(first, member)
    participation.withdraw(first.people().get(number=2))
    lifecycle.purge_recruiter_ids(first, None)
    consent(first, "held")
    second = launched_wave(client, first)
    page = client.get(second.get_absolute_url()).text
    assert "1 participant is turned away" in page and "purged (1) or withdrawn (1)" in page
    members = ("HELD", "purged", "withdrew", "new")
    assert [consent(second, member) for member in members] == [410, 302, 302, 302]
    assert consent(first, "new") == 410

    lifecycle.move(first, None, Note.Kind.CLOSED)
    third = launched_wave(client, second)
    assert (third.slug, third.wave) == ("trial-wave-3", 3)
    assert [consent(third, member) for member in ("held", "new", "newer")] == [410, 410, 302]


def test_an_open_wave_turns_away_the_browsers_of_the_first(client, researcher):
    first, browser = make_study(researcher), Client()
    consent(first, "", browser)
    second = launched_wave(client, first)
    assert [consent(second, "", each) for each in (browser, Client())] == [410, 302]


@pytest.mark.parametrize("launch", [False, True])
def test_a_mistyped_placeholder_is_refused(client, researcher, launch):
    study = make_study(researcher, launch)
    digest, why = study.digest, {"reason": "Clearer"}
    for slip in ("{prodcut}", "{Product}", "{{product}}", "{ product }", "{product", "product}"):
        said = Tab(client, study, "after_task", 0).save(text=f"I rely on this {slip} site.", **why)
        assert f"“{slip}” would not be filled in" in said
    assert "“{x}”" in Tab(client, study, "background", 1).save(options="a\nb\nc\n{x}", **why)
    assert "Write it out" in Tab(client, study, "texts").save(public_title="A {product}", **why)
    assert study.digest == digest
    assert "Saved." in Tab(client, study, "after_task", 0).save(text="A fine {product}.", **why)


def test_a_stored_design_with_an_unknown_placeholder_opens_and_is_amended(client, researcher):
    study = make_study(researcher, consent="Form {B2}.")
    assert "Saved." in Tab(client, study, "texts").save(consent="See {B2}.", reason="Board")
