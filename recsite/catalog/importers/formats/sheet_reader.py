"""A program that takes a workbook on its input, and writes its sheets as a pickle.

The library holds every cell up to the farthest one and a copy of a shared text for each use, and a
damaged file can abort it. So it runs apart from the site, where it can be watched and ended.
"""

import pickle
import sys
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

Sheets = dict[str, tuple[bool, list[list[Any]]]]  # whether each is hidden, and its rows


def _sheets() -> Sheets:
    book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    sheets = {}
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.end:
            rows = [row if row.count("") < len(row) else [] for row in sheet.iter_rows()]
            sheets[about.name] = about.visible != SheetVisibleEnum.Visible, rows
    return sheets


if __name__ == "__main__":
    outcome: Sheets | str
    try:
        outcome = _sheets()
    except Exception as error:
        outcome = str(error)
    pickle.dump(outcome, sys.stdout.buffer)
