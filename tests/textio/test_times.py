from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.textio.times import Times

MOMENT = datetime(2026, 5, 1, 13, 0, 30)


def parse(columns, order=None):
    return Times("log", order).parse({name: [cell] for name, cell in columns.items()})


@pytest.mark.parametrize(
    "columns",
    [
        {"time": "2026-05-01T13:00:30"},
        {"Timestamp": "2026/05/01 13:00:30"},
        {"Zeit": "01.05.2026 13:00:30,000"},
        {"datetime": "2026:05:01 13:00:30"},
        {"time": "Fri May  1 13:00:30 2026"},
        {"time": "1 May 2026, 1:00:30 PM"},
        {"time": "2026-05-01 13:00:30 CEST"},
        {"Time": "13:00:30", "Date": "2026-05-01"},
        {"Datum": "1.5.26", "Uhrzeit": "13:00:30"},
        {"time": "20260501T130030"},
        {"column_1": "2026-05-01_13-00-30", "uptime": "12:00:01"},
        {"date": "46143.542013889"},
        {"UNIX time": "1777633230", "Local time": "2026-05-01T13:00:30.000", "integration time": "50"},
    ],
)
def test_local_times(columns):
    assert abs((parse(columns)[0] - MOMENT).total_seconds()) < 0.001


@pytest.mark.parametrize(
    "columns",
    [
        {"time": "1777640430"},
        {"t": "1777640430000", "Local time": "01/05/2026 15:00:30"},
        {"epoch": "1777640430,0"},
        {"time_ns": "1777640430000000000"},
        {"last_changed": "2026-05-01T13:00:30.000Z"},
        {"created_at": "2026-05-01 13:00:30 UTC"},
        {"Time (UTC)": "2026/05/01 13:00:30"},
        {"time": "2026/05/01 15:00:30 +0200"},
    ],
)
def test_times_that_have_a_zone(columns):
    assert parse(columns) == [MOMENT.replace(tzinfo=UTC)]


@pytest.mark.parametrize(
    "columns", [{"time": "13:00:30"}, {"time": "52000"}, {"date": "2026-05-01"}, {"n": "1777640430"}]
)
def test_what_is_not_a_moment(columns):
    assert parse(columns) is None


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match="01/05/2026 may have the day or the month first; add --dates"):
        parse({"time": "01/05/2026 13:00:30"})
    assert (
        parse({"time": "01/05/2026 13:00:30"}, "dmy")
        == parse({"time": "5/1/2026 1:00:30 pm"}, "mdy")
        == [MOMENT]
    )
    for cells in (["30/04/2026 09:00", "01/05/2026 13:00:30"], ["04/30/2026 09:00", "05/01/2026 13:00:30"]):
        assert Times("log").parse({"time": [*cells, "soon"]})[1:] == [MOMENT, None]


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y/%m/%d %H:%M:%S.%f", "%d.%m.%Y %H:%M:%S,%f", "%b %d %Y %I:%M:%S.%f %p"]),
)
def test_any_time_comes_back(moment, spelling):
    assert parse({"time": moment.strftime(spelling)}) == [moment]
