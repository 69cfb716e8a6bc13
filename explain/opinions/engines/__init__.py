"""Engines by name."""

from critiquing.domain import Domain
from critiquing.types import InputError
from explain.opinions.engines.base import Engine

ENGINES = ("default", "published")


def load_engine(name: str, domain: Domain) -> Engine:
    """An engine for a domain. Each is imported only when it is asked for."""
    if name == "default":
        from explain.opinions.engines.rules.engine import DefaultEngine

        return DefaultEngine(domain)
    if name == "published":
        from explain.opinions.engines.published.engine import PublishedEngine

        return PublishedEngine(domain)
    raise InputError(f"{name!r} is not an opinion engine. Choose {' or '.join(ENGINES)}.")
