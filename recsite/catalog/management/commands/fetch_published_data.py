"""Download what the published opinion engine needs."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from typing import Any

from critiquing.types import InputError
from recsite import command


class Command(command.Command):
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        from explain.opinions.engines.published.engine import CORPORA, PARSER

        if not (find_spec("nltk") and find_spec("spacy")):
            raise InputError("Install NLTK and spaCy first: pip install 'recsite[published]'")
        with redirect_stdout(sys.stderr):
            fetched = [name for name in CORPORA if _fetch_corpus(name)]
            fetched += [PARSER] if _fetch_parser(PARSER) else []
        self.report({"fetched": fetched}, "The published engine has its data.")


def _fetch_corpus(name: str) -> bool:
    import nltk

    try:
        getattr(nltk.corpus, name).ensure_loaded()
    except LookupError:
        try:
            return nltk.download(name, quiet=True, raise_on_error=True)
        except ValueError as error:
            raise InputError(f"Could not download NLTK's {name}: {error}") from error
    return False


def _fetch_parser(name: str) -> bool:
    if find_spec(name):
        return False
    from spacy.cli.download import download

    download(name)
    return True
