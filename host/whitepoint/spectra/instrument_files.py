"""Spectrometer exports that are not plain tables: IES TM-27, Sekonic, UPRtek and Argyll."""

import re
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np

from whitepoint.errors import InputError
from whitepoint.spectra.curve_files import Spectrum, checked_curve
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.tables import Layout, Table, name_key

# For makers whose rows pair a name with a value: what marks the file, its separator, colour-science's reader.
_PAIR_EXPORTS = {
    "Sekonic": (r'^"?Spectral Data \d+\[nm\]', ",", "SpectralDistribution_Sekonic"),
    "UPRtek": (r"\AModel Name\t(?s:.*)^\d+nm\t", "\t", "SpectralDistribution_UPRTek"),
}
_SAMPLE_NAME = re.compile(r"Spectral Data \d+\[nm\]|\d+nm")
_STATED = {
    "cct_k": {"cct", "cct_k", "tcp_k"},
    "x": {"x", "cie_x", "cie1931_x"},
    "y": {"y", "cie_y", "cie1931_y"},
}
_SIGNATURE_CHARACTERS = 20_000


def read_export(text: str, path: Path) -> list[Spectrum] | None:
    """The spectra of an instrument's export, or None if the text is not one."""
    start = text[:_SIGNATURE_CHARACTERS]
    if re.search(r"^\s*SPECTRAL_BANDS\s", start, re.MULTILINE):
        return _read_argyll(text, path)
    if "<IESTM2714" in start:
        return [_read_with_colour(text.lstrip(), path, "IES TM-27", "SpectralDistribution_IESTM2714")]
    for maker, (signature, separator, reader) in _PAIR_EXPORTS.items():
        if re.search(signature, start, re.MULTILINE):
            pairs, title_rows = _samples(text, path)
            as_exported = "".join(f"{name}{separator}{value}\n" for name, value in pairs)
            return [with_stated_colour(_read_with_colour(as_exported, path, maker, reader), title_rows)]
    return None


def with_stated_colour(spectrum: Spectrum, title_rows: Iterable[Sequence[str]]) -> Spectrum:
    """Add the CCT and xy that rows of names and values give."""
    stated: dict[str, float] = {}
    for name, value, *_ in (row for row in title_rows if len(row) > 1):
        for quantity, keys in _STATED.items():
            if name_key(name) in keys and name not in ("X", "Y"):  # capitals are tristimulus values
                with suppress(ValueError):
                    stated[quantity] = float(value.replace(",", "."))
    xy = (stated["x"], stated["y"]) if "x" in stated and "y" in stated else None
    return replace(spectrum, stated_cct_k=stated.get("cct_k"), stated_xy=xy)


def _samples(text: str, path: Path) -> tuple[list[tuple[str, float]], list[list[str]]]:
    """An export's named samples and the rows above them, even after a trip through a spreadsheet."""

    def locate(head: list[list[str]]) -> Layout | None:
        first = next((at for at, row in enumerate(head) if row[1:] and _SAMPLE_NAME.fullmatch(row[0])), None)
        return None if first is None else Layout(None, first)

    table = Table(path, [text], locate, "rows of spectral data")
    rows = table.whole()
    rows = rows.keep([at for at, name in enumerate(rows.columns[0]) if _SAMPLE_NAME.fullmatch(name.strip())])
    measured = [at for at, cells in enumerate(rows.columns) if any(map(looks_numeric, cells))]
    if len(measured) != 1:
        raise InputError(f"{path} has {len(measured)} columns of spectral data; export one measurement")
    values = table.all_numbers(rows, measured, ["the power"])[:, 0]
    return list(zip(map(str.strip, rows.columns[0]), values.tolist(), strict=True)), table.title_rows


def _read_with_colour(text: str, path: Path, maker: str, reader: str) -> Spectrum:
    with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as folder:
        from whitepoint.spectra.science import colour

        copy = Path(folder, "export")  # the readers take only a path
        copy.write_text(text, encoding="utf-8")
        try:
            distribution = getattr(colour, reader)(str(copy)).read()
        except (ParseError, ValueError, LookupError, TypeError, AttributeError, AssertionError) as error:
            raise InputError(f"{path} is a damaged {maker} file: {error}") from None
    return checked_curve(path, path.stem, distribution.wavelengths, distribution.values)


def _read_argyll(text: str, path: Path) -> list[Spectrum]:
    """CGATS text. Its field names round the wavelengths, so the range and the count give them."""
    text = re.sub(r"#.*", "", text)
    keywords = dict(re.findall(r'^[ \t]*SPECTRAL_(\w+)[ \t]+"?([^"\s]+)', text, re.MULTILINE))
    fields = re.search(r"\bBEGIN_DATA_FORMAT\s(.*?)\bEND_DATA_FORMAT\b", text, re.DOTALL)
    data = re.search(r"\bBEGIN_DATA\s(.*?)\bEND_DATA\b", text, re.DOTALL)
    try:
        if not (fields and data):
            raise ValueError("its data are missing or cut short")
        bands = [name.startswith("SPEC_") for name in fields[1].split()]
        cells = re.findall(r'"[^"]*"|\S+', data[1])
        if not cells or sum(bands) != int(keywords["BANDS"]) or len(cells) % len(bands):
            raise ValueError(f"its {len(cells)} values do not make rows of {keywords['BANDS']} bands")
        ends_nm = np.asarray_chkfinite([float(keywords["START_NM"]), float(keywords["END_NM"])])
        nm = np.linspace(ends_nm[0], ends_nm[1], sum(bands))
        sets = np.array(cells, object).reshape(-1, len(bands))[:, bands].astype(float)
        sets /= float(keywords.get("NORM", 1)) or 1
    except KeyError as error:
        raise InputError(f"{path} is a damaged Argyll file: it has no SPECTRAL_{error.args[0]}") from None
    except ValueError as error:
        raise InputError(f"{path} is a damaged Argyll file: {error}") from None
    names = [path.stem] if len(sets) == 1 else [f"set {number + 1}" for number in range(len(sets))]
    return [checked_curve(path, name, nm, values) for name, values in zip(names, sets, strict=True)]
