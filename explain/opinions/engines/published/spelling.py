"""Statistical spelling correction: the commonest word that is one edit away."""

from collections.abc import Mapping
from string import ascii_lowercase


def correct(word: str, counts: Mapping[str, int]) -> str:
    """The likeliest reading of a lower-case word, or the word itself if nothing is near."""
    near = sorted(edit for edit in _edits(word) if edit in counts)
    return max(near, key=counts.__getitem__, default=word)


def _edits(word: str) -> set[str]:
    edits = set()
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        edits.add(left + right[1:])
        edits.add(left + right[1:2] + right[:1] + right[2:])
        for letter in ascii_lowercase:
            edits.update((left + letter + right, left + letter + right[1:]))
    return edits
