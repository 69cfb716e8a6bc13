"""The methods of one kind, by name. Settings, commands and forms offer whatever is registered."""

from collections.abc import Mapping
from typing import NoReturn, TypeVar

from critiquing.types import InputError

Method = TypeVar("Method")


class Registry(dict[str, Method]):
    """Asking for a name that is not registered is bad input."""

    def __init__(self, plural: str, methods: Mapping[str, Method]) -> None:
        super().__init__(methods)
        self.plural = plural

    def __missing__(self, name: str) -> NoReturn:
        raise InputError(f"{name!r} is not one of the {self.plural}: {', '.join(self)}.")
