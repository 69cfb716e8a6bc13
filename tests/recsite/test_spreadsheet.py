import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsite.spreadsheet import as_text, csv_chunks, from_text


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", " =1"])
def test_formulas_become_text(formula):
    assert as_text(formula) == f"'{formula}"


def test_numbers_and_prose_are_untouched():
    assert "".join(csv_chunks([[-1.5, None, "'tis fine"]])) == "-1.5,,'tis fine\r\n"


@given(st.lists(st.text("=+-@' \t\r\n\",a"), min_size=2, max_size=4))
def test_any_text_reads_back(cells):
    (row,) = csv.reader(io.StringIO("".join(csv_chunks([cells])), newline=""))
    assert [from_text(cell) for cell in row] == cells
