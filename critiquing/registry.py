"""The methods of one kind, by name. Settings, commands and forms offer whatever is registered."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from critiquing import plugins
from critiquing.plugins import Plugin
from critiquing.types import InputError

Method = TypeVar("Method")


class Registry(dict[str, Method]):
    """Holds our own methods. Any other name is looked for among the entry points of `group`.

    So no plug-in is imported until it is asked for, and the public shop offers none.
    """

    def __init__(self, plural: str, methods: Mapping[str, Method], group: str = "") -> None:
        super().__init__(methods)
        self.plural, self.group = plural, group

    def __missing__(self, name: str) -> Method:
        if plugin := self.plugin(name):
            return self._load(plugin)
        names = self.names()
        hint = " If it is a plug-in, install its package." if self.group else ""
        raise InputError(f"{name!r} is not one of the {self.plural}: {', '.join(names)}.{hint}")

    def names(self) -> list[str]:
        """Our own, then the plug-ins', whether they load or not."""
        return list(dict.fromkeys([*self, *(each.entry.name for each in self._installed)]))

    def plugin(self, name: str) -> Plugin | None:
        """The one that offers this name, unless the name is ours."""
        found = [] if name in self else [p for p in self._installed if p.entry.name == name]
        if len(found) > 1:
            raise InputError(f"{' and '.join(map(str, found))} share a name. Uninstall one.")
        return found[0] if found else None

    def blamed(self, name: str) -> AbstractContextManager[None]:
        """Around a call into a method: if that is a plug-in, its errors name its package."""
        plugin = self.plugin(name)
        return plugin.blamed("failed") if plugin else nullcontext()

    def with_plugins(self) -> dict[str, Method]:
        """Our own methods, then each plug-in that loads."""
        loaded = self._load_all()
        return self | {name: each for name, each in loaded if not isinstance(each, InputError)}

    def broken(self) -> list[str]:
        """Why each of the other plug-ins does not."""
        errors = (each for _, each in self._load_all() if isinstance(each, InputError))
        return list(dict.fromkeys(map(str, errors)))

    @property
    def _installed(self) -> tuple[Plugin, ...]:
        return plugins.installed(self.group) if self.group else ()

    def _load(self, plugin: Plugin) -> Method:
        return plugin.load(kind=type(next(iter(self.values()))))

    def _load_all(self) -> Iterator[tuple[str, Method | InputError]]:
        for plugin in self._installed:
            name = plugin.entry.name
            try:
                if name in self:
                    raise InputError(f"{plugin} has the name of one of Recsite's own.")
                yield name, self[name]
            except InputError as error:
                yield name, error
