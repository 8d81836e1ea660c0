"""Opening users' text files, within limits."""

import json
import re
import sys
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from whitepoint.errors import InputError

FilePath = str | PathLike[str]

MAX_FILE_MB = 50  # for files that are held in memory; readings are streamed and have no limit
MAX_LINE_CHARACTERS = 1_000_000
_CHUNK_CHARACTERS = 400_000


def text_chunks(path: FilePath) -> Iterator[str]:
    """A file, or standard input for "-", in pieces of whole lines that end in a line feed.

    Bytes that are not UTF-8 become visible escapes, so a stray µ or ° stops nothing and loses nothing.
    """
    piped = path == "-"
    source = sys.stdin.fileno() if piped else path
    with open(source, encoding="utf-8-sig", errors="backslashreplace", closefd=not piped) as file:
        chunk = file.read(_CHUNK_CHARACTERS)
        if chunk.count("\0", 0, 200) > 4:
            raise InputError(f"{path} is not UTF-8 text (a workbook, or UTF-16?); save it as CSV UTF-8")
        while chunk:
            chunk += file.readline(MAX_LINE_CHARACTERS)
            if len(chunk) - chunk.rfind("\n", 0, -1) > MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters")
            yield chunk if chunk.endswith("\n") else chunk + "\n"
            chunk = file.read(_CHUNK_CHARACTERS)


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
