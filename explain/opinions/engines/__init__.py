"""Opinion engines by name. Each is imported only when it is asked for."""

from collections.abc import Callable

from critiquing.domain import Domain
from critiquing.registry import Registry
from explain.opinions.engines.base import Engine


def _default(domain: Domain) -> Engine:
    from explain.opinions.engines.rules.engine import DefaultEngine

    return DefaultEngine(domain)


def _published(domain: Domain) -> Engine:
    from explain.opinions.engines.published.engine import PublishedEngine

    return PublishedEngine(domain)


ENGINES: Registry[Callable[[Domain], Engine]] = Registry(
    "opinion engines", {"default": _default, "published": _published}
)


def load_engine(name: str, domain: Domain) -> Engine:
    return ENGINES[name](domain)
