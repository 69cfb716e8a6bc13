"""Tell whose export a table is, and read it by that vendor's rules."""

from recsite.catalog.importers.formats.rows import Row
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.shops import handles, storefront, woocommerce
from recsite.catalog.importers.shops.exports import Export


def on_show(rows: list[Row], options: Options, report: Report) -> Export:
    export = Export(rows, report)
    woocommerce.translate(export, mapped=set(options.map.values()))
    if handles.is_export(export):
        handles.fold(export)
    elif woocommerce.is_export(export):
        woocommerce.fold(export)
    else:
        storefront.keep_shown(export)
    storefront.end_sales(export)
    return export
