"""A shop's export, whose cells are found under any of their headers."""

from dataclasses import dataclass, field

from recsite.catalog.importers.cells import stock
from recsite.catalog.importers.formats.rows import Row, header_key, headers_of, one_line
from recsite.catalog.importers.report import Report

IN_STOCK = "In stock"


@dataclass
class Export:
    rows: list[Row]
    report: Report
    aliases: dict[int, list[str]] = field(default_factory=dict)  # a row's variants' ids

    def __post_init__(self) -> None:
        self.headers = headers_of(self.rows)
        self._by_key = {header_key(header): header for header in reversed(self.headers)}

    def column(self, *names: str) -> str:
        """The header of the first of these that the file has, or ""."""
        return next(filter(None, (self._by_key.get(header_key(name)) for name in names)), "")

    def rename(self, names: dict[str, str], keep: set[str]) -> None:
        """Give columns other headers. Those to `keep` stay under their own as well."""
        for row in self.rows:
            kept = {header: row.cells[header] for header in keep & row.cells.keys()}
            renamed = {names.get(header, header): cell for header, cell in row.cells.items()}
            row.cells.clear()
            row.cells.update(renamed | kept)
        self.__post_init__()

    def cell(self, row: Row, *names: str) -> str:
        return row.cells.get(self.column(*names), "").strip()

    def word(self, row: Row, *names: str) -> str:
        """A cell to compare, without the apostrophe that keeps `-1` from being a formula."""
        return self.cell(row, *names).removeprefix("'").casefold()

    def name(self, row: Row) -> str:
        return self.cell(row, "name", "product name", "product title", "title")

    def alias(self, variant: Row, product: Row) -> None:
        """The variant's reviews go to its product."""
        ids = (self.cell(variant, name) for name in ("id", "sku", "variant id", "variant sku"))
        self.aliases.setdefault(product.number, []).extend(ids)

    def fold(self, variant: Row, product: Row) -> None:
        self.alias(variant, product)
        if variant is not product:
            self.report.merge(variant, "a variant of another row's product", self.name(product))


def set_option(row: Row, name: str, value: str) -> None:
    """Make a column of an option, unless the row has a value under that header."""
    if (header := one_line(name)) and not row.cells.get(header):
        row.cells[header] = value


def set_stock(row: Row, header: str, variants: list[str]) -> None:
    """A product is in stock if any of its variants is."""
    if answers := set(map(stock.in_stock, variants)) - {None}:
        row.cells[header] = "yes" if any(answers) else "no"
