"""Reviews that their shop has rejected, or has yet to approve."""

from collections.abc import Sequence

from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.formats.rows import Row, header_key
from recsite.catalog.importers.options import Options

HIDDEN, UNAPPROVED = "a review that its shop hides", "a review that its shop has not approved"

_WORDS = {
    HIDDEN: "spam, trash, trashed, post-trashed, rejected, declined, denied, disapproved, hidden, "
    "deleted, removed, archived, blocked, disabled, inactive, unpublished, not published, private, "
    "abgelehnt, rejeté, refusé, rechazado, rechazada, rifiutata, rifiutato, rejeitado, afgewezen, "
    "odrzucona, отклонён, отклонен",
    UNAPPROVED: "pending, unapproved, not approved, hold, on hold, draft, submitted, moderation, "
    "in moderation, awaiting moderation, awaiting approval, pending approval, pending review, "
    "under review, in review, unmoderated, ausstehend, en attente, pendiente, in attesa, pendente, "
    "in afwachting, oczekująca, на модерации",
}
_STATES = {header_key(word): why for why, words in _WORDS.items() for word in words.split(",")}
_IF_SHOWN = _STATES | dict.fromkeys(filter(None, map(header_key, NO)), UNAPPROVED)
_IF_HIDDEN = dict.fromkeys(filter(None, map(header_key, YES)), HIDDEN)
_HIDING = ("hidden", "ishidden", "spam", "isspam", "deleted", "isdeleted", "rejected")


class Moderation:
    """Reads every column of a review's state, or only the one that was named."""

    def __init__(self, headers: Sequence[str], mapped: str, options: Options) -> None:
        self.columns = {mapped: _IF_SHOWN} if mapped else {}
        if "review.status" not in options.map:
            for header in mapping.matching(mapping.REVIEW_NAMES["review.status"], headers):
                # A reviewer's state could be NE.
                self.columns[header] = _STATES if "state" in header.casefold() else _IF_SHOWN
            self.columns |= dict.fromkeys(mapping.matching(_HIDING, headers), _IF_HIDDEN)
        elif header_key(mapped) in _HIDING:
            self.columns[mapped] = _IF_HIDDEN

    def why_unseen(self, row: Row) -> str:
        for column, reasons in self.columns.items():
            if reason := reasons.get(header_key(row.cells.get(column, "")[:40])):
                return reason
        return ""
