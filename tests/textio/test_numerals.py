import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.textio.numerals import AmbiguousNumberError, Numerals

NAN = float("nan")


@pytest.mark.parametrize(
    ("delimiter", "cells", "expected"),
    [
        (",", ["1.5", " 2 ", "+3", ".5", "1E-3", "−4"], [1.5, 2, 3, 0.5, 0.001, -4]),
        (";", ["1,5", "2", "1,000000E-1"], [1.5, 2, 0.1]),
        (";", ["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (";", ["1\xa0234,5", "12 000"], [1234.5, 12000]),
        (",", ["1,234.5", "2,000", "0.5"], [1234.5, 2000, 0.5]),
        (";", ["1'234.5"], [1234.5]),
        (";", ["40,259", "7"], [40.259, 7]),
        (",", ["40.259", "7"], [40.259, 7]),
        ("\t", ["40.259", "41.661"], [40.259, 41.661]),
        (",", ["４０．２５", "0.5"], [40.25, 0.5]),
    ],
)
def test_ordinary_spellings(delimiter, cells, expected):
    assert Numerals(delimiter).parse(cells).tolist() == expected


@pytest.mark.parametrize("cell", ["", "n/a", "about 3", "true", "null", "[3]", "1,5", "1.2.3", "1\n2", "3 4"])
def test_only_the_bad_cell_is_lost(cell):
    np.testing.assert_array_equal(Numerals(",").parse(["0.5", cell, "2.25"]), [0.5, NAN, 2.25])


@pytest.mark.parametrize(
    ("delimiter", "cell"), [(";", "1.234"), (";", "2,380"), (",", "2.380"), ("\t", "1,234"), (",", "1,234")]
)
def test_a_mark_that_could_be_either_is_refused(delimiter, cell):
    with pytest.raises(AmbiguousNumberError, match=cell):
        Numerals(delimiter).parse([cell, "567"])


@pytest.mark.parametrize(("neighbour", "expected"), [("50,04", 1234), ("50.04", 1.234)])
def test_other_columns_settle_it(neighbour, expected):
    assert Numerals(";").parse(["1.234", "567"], [neighbour])[0] == expected


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from([",.", ";,"]))
def test_any_number_comes_back_exactly(values, marks):
    cells = [repr(value).replace(".", marks[1]) for value in values]
    assert Numerals(marks[0]).parse(cells).tolist() == values
