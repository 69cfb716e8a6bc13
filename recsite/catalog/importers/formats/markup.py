"""HTML in a cell, as the text that a browser would show. Django serves only as a library here."""

import html
import re

from django.utils.html import strip_tags

_BLOCKS = "p|br|hr|li|ul|ol|d[ltd]|div|h[1-6]|tr|table|blockquote|section|article|pre"
_INLINE = (
    "a|b|i|u|s|em|strong|span|font|small|big|su[bp]|mark|del|ins|code|center|img|meta|t[dh]|tbody"
    "|thead|html|body|figure|iframe|script|style|o:p"
)
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)"
# People write "<3" and "<insert name>" too, which a parser would take for tags.
_NO_TAG = re.compile(rf"<(?!/?(?:{_BLOCKS}|{_INLINE}){_ATTRIBUTES}>)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_BLOCK_EDGES = re.compile(rf"(?:</?(?:{_BLOCKS}){_ATTRIBUTES}>\s*)+", re.IGNORECASE)
_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)
_UNSEEN = re.compile(r"<(script|style)\b[^<]*</\1>|<!--[^<>]*-->", re.IGNORECASE)
# Without its semicolon, "&copy=1" in an address is no entity.
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#x[\da-fA-F]{1,6};|[a-zA-Z][a-zA-Z\d]{1,7};)")


def as_text(cell: str) -> str:
    """Entities are read however often they were escaped, and blocks become lines."""
    text = _unescaped(cell)
    if "<" not in text:
        return text
    text = _CELL_END.sub(" ", _LINE_BREAK.sub("\n", _UNSEEN.sub("", text)))
    text = _NO_TAG.sub("&lt;", _BLOCK_EDGES.sub("\n", text).replace("&", "&amp;"))
    return html.unescape(strip_tags(text))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
