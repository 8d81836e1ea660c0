"""Opening users' text files, within limits."""

import codecs
import io
import json
import os
import re
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from queue import Empty, Queue
from typing import Any

from whitepoint.errors import InputError

FilePath = str | PathLike[str]

MAX_FILE_MB = 50  # for files that are held in memory; readings are streamed and have no limit
MAX_LINE_CHARACTERS = 1_000_000
_CHUNK_BYTES = 400_000
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # by preference, as nearly any bytes are valid in the last
_PAUSE_S = 0.2  # longer than the gap between lines that a program prints together
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls


def text_chunks(path: FilePath) -> Iterator[str]:
    """A file, or standard input for "-", in pieces of whole lines that end in a line feed.

    A pipe's lines are given as they come, and an empty piece whenever it pauses.
    """
    piped = path == "-"
    with open(sys.stdin.fileno() if piped else path, "rb", buffering=0, closefd=not piped) as file:
        is_file = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        pieces = iter(partial(file.read, _CHUNK_BYTES), b"") if is_file else _as_they_come(file)
        start = next(filter(None, pieces), b"")
        if start.startswith(_WORKBOOK_STARTS):
            raise InputError(f"{path} is a workbook or an archive, not text; save the table as CSV")
        chunks = whole_lines(chain([start], pieces), _encoding(start), path)
        # A short file is one piece, even if its last line has no end, so that its rows are judged together.
        yield from ["".join(chunks)] if is_file and len(start) < _CHUNK_BYTES else chunks


def whole_lines(pieces: Iterable[bytes], encoding: str, path: FilePath) -> Iterator[str]:
    """Decode bytes into pieces of whole lines, passing empty pieces on. Stray bytes become escapes."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("backslashreplace"), True)
    unfinished = ""
    for piece in pieces:
        text = unfinished + decoder.decode(piece).replace("\ufeff", "")
        end = text.rfind("\n") + 1
        if max(text.find("\n"), len(text) - end) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters")
        unfinished = text[end:]
        if end or not piece:
            yield text[:end]
    if last := unfinished + decoder.decode(b"", final=True):
        yield last.removesuffix("\n") + "\n"


def _encoding(start: bytes) -> str:
    from charset_normalizer import from_bytes

    # A chunk may end within a character. No threshold applies, as logs hold more symbols than prose does.
    sample = start.rstrip(bytes(range(128, 256)))
    fitting = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    return min((match.encoding for match in fitting), key=_ENCODINGS.index, default="utf_8")


def _as_they_come(pipe: io.FileIO) -> Iterator[bytes]:
    """A pipe's bytes, and b"" for each pause. A thread reads, because Windows cannot poll a pipe."""
    arrivals: Queue[bytes | Exception] = Queue(maxsize=8)

    def fetch() -> None:
        try:
            for piece in chain(iter(partial(pipe.read, _CHUNK_BYTES), b""), [b""]):
                arrivals.put(piece)
        except (OSError, ValueError) as error:
            arrivals.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=_PAUSE_S)
        except Empty:
            yield b""
            continue
        if isinstance(arrival, Exception):
            raise arrival
        if not arrival:
            return
        yield arrival


def read_text(path: FilePath, limit_mb: float = MAX_FILE_MB) -> str:
    """The whole of a file that is neither empty nor over the limit."""
    chunks, size = [], 0
    for chunk in text_chunks(path):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit_mb * 1e6:
            raise InputError(f"{path} is over the limit of {limit_mb:g} MB for this kind of file")
    text = "".join(chunks)
    if not text.strip():
        raise InputError(f"{path} is empty")
    return text


def is_json(text: str, path: Path) -> bool:
    return text.lstrip().startswith("{") or path.suffix.lower() == ".json"


def parse_json(text: str, path: FilePath) -> dict[str, Any]:
    """A JSON object. A repeated key is an error, because one of its values would be lost."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members: dict[str, Any] = {}
        for key, value in pairs:
            if members.setdefault(key, value) != value:
                raise ValueError(f"{key!r} is given twice")
        return members

    try:
        document = json.loads(text, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged or is not JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} should hold one JSON object, in braces")
    return document


def check_version(found: object, newest: int, path: FilePath, kind: str) -> None:
    """Refuse a stored file whose format version is missing, or later than this program's."""
    if not (version := re.fullmatch(r"([1-9]\d{0,8})(?:\.0)?", str(found))):
        raise InputError(f"{path} is a damaged {kind}: it has no format version")
    if int(version[1]) > newest:
        raise InputError(f"{path} is a {kind} of version {found}, newer than {newest}; update whitepoint")


def split_choice(path: FilePath) -> tuple[Path, str | None]:
    """Part "table.csv:NAME" into the file and the name of one thing in it."""
    whole = str(path)
    if not Path(whole).exists():
        for at in (index for index, letter in enumerate(whole) if letter == ":"):
            if Path(whole[:at]).is_file():
                return Path(whole[:at]), whole[at + 1 :]
    return Path(whole), None
