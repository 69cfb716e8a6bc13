"""Who is at a study's door: anyone with the link, the holder of a ticket, or a Prolific member."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from recsite.studies.models import Cohort, Participant, Ticket

PROLIFIC = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PROLIFIC_QUERY = "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC)
RECRUITER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class TurnedAway(Exception):
    """Why someone may not come in, in words for them."""

    def __init__(self, heading: str, advice: str, status: int = 403):
        super().__init__(heading)
        self.heading, self.advice, self.status = heading, advice, status


@dataclass(frozen=True)
class Applicant:
    """One person can make a `claim`, and only with its `proof` can they resume."""

    claim: str
    proof: str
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
        claim = _digest(cohort, ids["PROLIFIC_PID"].lower())
        return Applicant(claim, _digest(cohort, ids.get("SESSION_ID", browser)), recruiter=ids)
    return Applicant(_digest(cohort, browser), "", anonymous=True)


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


def _digest(cohort: Cohort, secret: str) -> str:
    return hashlib.sha256(f"{cohort.key} {secret}".encode()).hexdigest()
