"""XML, such as a Google Merchant feed in RSS or Atom: each item as the record JSON would give."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from critiquing.types import InputError
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding
from recsite.catalog.importers.formats.json_files import REVIEW_LISTS, Records

ITEMS = ("item", "entry", "product", "offer", "shopitem", "listing", "record", "row", "review")
GOOGLE = "{http://base.google.com/ns/1.0}"


def records(path: Path, encoding: str) -> Records:
    """A document names its own encoding, unless another is given."""
    count = 0
    with decoding.open_text(path, encoding) if encoding else decoding.open_bytes(path) as file:
        for count, item in enumerate(_items(file, path.name), 1):
            yield count, _record(item)
    if not count:
        names = ", ".join(f"<{name}>" for name in ITEMS)
        raise InputError(f"is XML without any of the elements {names}.", file=path.name)


def _items(file: IO[Any], name: str) -> Iterator[Element]:
    """The outermost elements that are records. Only one is held at a time."""
    above: list[Element] = []
    item = None
    try:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                above.append(element)
                if item is None and _name(element.tag).casefold() in ITEMS:
                    item = element
                if len(above) > limits.NESTING:
                    raise InputError(
                        f"is nested more than {limits.NESTING} levels deep.", file=name
                    )
                continue
            above.pop()
            if item is not None and element is item:
                yield element
                item = None
            if item is None and above:
                above[-1].remove(element)
    except DefusedXmlException as error:
        raise InputError("declares entities of its own, which are not read.", file=name) from error
    except (InputError, UnicodeError):
        raise
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"is not valid XML: {error}.", file=name) from error


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _record(element: Element) -> dict[str, Any]:
    """Where a feed has both its own `id` or `title` and Google's, Google's counts."""
    own: dict[str, list[Any]] = {_name(key): [value] for key, value in element.attrib.items()}
    googles: dict[str, list[Any]] = {}
    for child in element:
        name, value = _field(child)
        (googles if child.tag.startswith(GOOGLE) else own).setdefault(name, []).append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in (own | googles).items()}


def _field(element: Element) -> tuple[str, Any]:
    name = _name(element.tag)
    if name.casefold() in REVIEW_LISTS and len(element):
        return name, [_record(review) for review in element]
    text = "".join(element.itertext()).strip()
    if len(element) and not (element.text or "").strip():
        record = _record(element)
        if name == "product_detail" and isinstance(record.get("attribute_name"), str):
            return record["attribute_name"], record.get("attribute_value", "")
        return name, record
    if name == "link" and element.get("rel", "alternate") != "alternate":
        return f"{element.get('rel')} address", element.get("href", "")
    unit = element.get("unit") or element.get("currency") or ""
    return element.get("name", name), f"{text or element.get('href', '')} {unit}".strip()
