"""Who is at a study's door: anyone with the link, the holder of a ticket, or a Prolific member."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet

from recsite.studies.models import Cohort, Participant, Study, Ticket, Withdrawal, sha256

PROLIFIC = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PROLIFIC_QUERY = "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC)
RECRUITER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class TurnedAway(Exception):
    """Why someone may not come in, in words for them."""

    def __init__(self, heading: str, advice: str, status: int = 403):
        super().__init__(heading)
        self.heading, self.advice, self.status = heading, advice, status


class NoPlace(TurnedAway):
    """They cannot take part, so a recruiting service should have them back."""


@dataclass(frozen=True)
class Applicant:
    """One person can make a `claim`, and only with its `proof` can they resume."""

    claim: str
    proof: str
    identity: str = ""  # of which the claim is a digest. It is the same in every wave.
    anonymous: bool = False
    ticket: Ticket | None = None
    recruiter: dict[str, str] = field(default_factory=dict)


def identify(cohort: Cohort, ticket_key: str, query: Mapping[str, str], browser: str) -> Applicant:
    """`browser` is a secret that the applicant's browser keeps."""
    method = cohort.study.design.recruiting.method if cohort.is_real else "open"
    if method == "links":
        if not (ticket := cohort.tickets.filter(key=ticket_key).first()):
            raise TurnedAway("This study is by invitation", "Please open the link you were sent.")
        return Applicant(_digest(cohort, ticket.key), "", ticket=ticket)
    if method == "prolific":
        ids = {
            name: query[name] for name in PROLIFIC if RECRUITER_ID.fullmatch(query.get(name, ""))
        }
        if "PROLIFIC_PID" not in ids:
            advice = "This link has no Prolific id in it. Please open the study from Prolific."
            raise TurnedAway("Your link is incomplete", advice, 400)
        member, proof = ids["PROLIFIC_PID"].lower(), _digest(cohort, ids.get("SESSION_ID", browser))
        return Applicant(_digest(cohort, member), proof, member, recruiter=ids)
    return Applicant(_digest(cohort, browser), "", browser, anonymous=True)


def returning(cohort: Cohort, applicant: Applicant, remembered: str) -> Participant | None:
    """The participant whom the applicant already is. Their browser may have `remembered` a key."""
    known = cohort.participants.filter(key=remembered).first() if remembered else None
    if known and (applicant.anonymous or known.claim == applicant.claim):
        return known
    participant = cohort.participants.filter(claim=applicant.claim).first()
    if participant and participant.proof != applicant.proof:
        raise TurnedAway(
            "You have already begun this study",
            "To carry on, use the link or the browser that you began with.",
        )
    return participant


@transaction.atomic
def bar_submission(participant: Participant) -> None:
    """Of someone who withdraws. Prolific gives each member one, whichever browser they use."""
    if participant.proof and not participant.cohort.study.locked().is_closed:
        Withdrawal.objects.get_or_create(cohort=participant.cohort, digest=_submission(participant))


def is_barred(cohort: Cohort, applicant: Applicant) -> bool:
    return Withdrawal.objects.filter(cohort=cohort, digest=_submission(applicant)).exists()


def recognisable(cohort: Cohort, wave: Study) -> QuerySet[Participant]:
    """Those of another wave whom this one can know again. Purged ids are not looked for."""
    method = cohort.study.design.recruiting.method
    if method == "links" or method != wave.design.recruiting.method:
        return wave.people().none()
    return wave.people().exclude(recruiter={}) if method == "prolific" else wave.people()


def check_new_to_series(cohort: Cohort, applicant: Applicant) -> None:
    if not (cohort.is_real and cohort.study.series):
        return
    for wave in cohort.study.other_waves():
        claim = _digest(wave.cohort(Cohort.Kind.REAL), applicant.identity)
        if recognisable(cohort, wave).filter(claim=claim).exists():
            advice = "You took part in another round of this study. Each person may do so once."
            raise NoPlace("You have already taken part", advice, 410)


def _digest(cohort: Cohort, secret: str) -> str:
    return sha256(f"{cohort.key} {secret}")


def _submission(person: Applicant | Participant) -> str:
    """A digest that a member's id alone does not give."""
    return sha256(f"{person.claim} {person.proof}")
