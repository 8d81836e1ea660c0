import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.textio import text
from whitepoint.textio.tables import Layout, Table, read_table

CLEAN = "name,level\nfirst,1.5\nsecond,2000.25\n"


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ["name", "level"])

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        'My "lamp" tests, day 2\n\nLEVEL , Name\n1.5,first\n,\n  \n"2,000.25","second"\n,\n',
        b"20 \xb0C\n" + CLEAN.encode(),
    ],
)
def test_every_spelling_gives_the_same_table(read, content):
    table = read(content)
    assert table.text("name") == ["first", "second"]
    assert table.numbers("level").tolist() == [1.5, 2000.25]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no header with name, level"),
        ("title\n\nname,level\na,1\n\nb,high\n", r"table.csv, row 6: level is 'high', not a number"),
        ("name,level\na,\n", "row 2: level is empty"),
        ("name,level\na,1,5\n", "row 2: it has more cells"),
        ("name,level,Level\na,1,2\n", "2 columns for level"),
        ("name;level\na;567\nb;1.234\n", "row 3: 1.234 may be thousands or a decimal"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
        ("x" * 2_000_000, "line of over 1,000,000 characters"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_message_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content).numbers("level")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows_before", [0, 1, 2])
def test_text_survives_its_encoding_wherever_the_chunks_end(read, monkeypatch, encoding, rows_before):
    monkeypatch.setattr(text, "_CHUNK_BYTES", 64)
    names = ["a"] * rows_before + ["20 °C – café µ"] * 9
    content = "name,level\r\n" + "".join(f"{name},1\r\n" for name in names)
    assert read(content.encode(encoding)).text("name") == names


@given(st.text(st.characters(categories=["L", "S"]), min_size=1, max_size=5) | st.just("滑垒晋哗"))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, name):
    (path := tmp_path_factory.getbasetemp() / "name.txt").write_bytes(f'{{"name": "{name}"}}\n'.encode())
    assert text.read_text(path) == f'{{"name": "{name}"}}\n'


def test_a_stray_quote_swallows_no_later_row(read):
    table = read('level,name\n1,"big lamp\n2,plain\n3,"two\nlines"\n4,5" lens\n')
    assert table.numbers("level").tolist() == [1, 2, 3, 4]
    assert table.text("name") == ["big lamp", "plain", "two\nlines", '5" lens']
    assert list(table.lines) == [2, 3, 4, 6]


def test_a_file_over_the_limit_is_refused(tmp_path):
    (path := tmp_path / "big.csv").write_text("1,2\n" * 300_000)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        text.read_text(path, limit_mb=1)


@given(
    st.lists(st.text('ab,;"\n 1', max_size=6).map(lambda cell: "a" + cell), min_size=1, max_size=12),
    st.sampled_from(",;\t"),
    st.integers(1, 4),
)
def test_quoted_cells_survive_wherever_the_chunks_end(notes, delimiter, lines_in_a_chunk):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter, lineterminator="\n").writerows(
        [["n", "note"], *enumerate(notes)]
    )
    lines = content.getvalue().splitlines(keepends=True)
    chunks = ["".join(lines[at : at + lines_in_a_chunk]) for at in range(0, len(lines), lines_in_a_chunk)]
    table = Table("notes", chunks, lambda head: Layout(0, 1) if head[0] == ["n", "note"] else None, "header")
    assert [note for rows in table.blocks() for note in rows.columns[1]] == notes


@pytest.mark.parametrize(
    ("version", "message"),
    [(2, "newer than 1; update"), (None, "damaged"), (True, "damaged"), (0, "damaged")],
)
def test_versions(version, message):
    text.check_version(1, 1, "file", "profile")
    with pytest.raises(InputError, match=message):
        text.check_version(version, 1, "file", "profile")


@pytest.mark.parametrize("content", ['{"a": 1, "a": 2}', '{"a": 1', "[1]", "[" * 100_000], ids=range(4))
def test_damaged_json(content):
    with pytest.raises(InputError, match=r"^file "):
        text.parse_json(content, "file")
