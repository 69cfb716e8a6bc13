"""Results that depend only on a catalog or a model, kept for as long as it lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(most: int = 1) -> Callable[[Function], Function]:
    """Keep up to `most` results for each first argument. `lru_cache` would keep that alive."""

    def decorate(function: Function) -> Function:
        owners: WeakKeyDictionary[object, dict[object, object]] = WeakKeyDictionary()

        @wraps(function)
        def recall(owner: object, /, *args: object, **kwargs: object) -> object:
            results = owners.setdefault(owner, {})
            key = (args, *kwargs.items())
            result = results.get(key)
            if result is None:
                if len(results) >= most:
                    results.clear()
                result = results[key] = function(owner, *args, **kwargs)
            return result

        return cast(Function, recall)

    return decorate
