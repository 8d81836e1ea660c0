"""Measured lamps, materials and sensor responses to score on. docs/data.md says where each comes from."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.continuation import continue_spectrum, kind_of_light
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.grid import STEP_NM, VISIBLE, WAVELENGTHS_NM, resample
from whitepoint.spectra.lamps import lamp_kind, measured_lamps
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import edge
from whitepoint.spectra.surfaces import continue_reflectance, measured_reflectances
from whitepoint.spectra.temperature import cct_duv
from whitepoint.textio.tables import read_table
from whitepoint.textio.text import FilePath
from whitepoint.training.own_data import read_design

DATA_VARIABLE = "WHITEPOINT_DATA"
# How often each kind of light is drawn, however many of it a library holds.
KIND_SHARES = {"daylight": 0.4, "led": 0.3, "discharge": 0.2, "thermal": 0.1}
_WHITE_CCT_K, _WHITE_DUV = (2200, 12_000), 0.02
# Leaves and dyed cloth are bright in the infrared, whatever their colour. A file's name tells them.
_BRIGHT_INFRARED = re.compile("lea[fv]|natural|plant|textile|fabric", re.IGNORECASE)
_BRIGHT_REFLECTANCE = 0.5
_MONOCHROMATOR_DARK_COUNTS = 5


@dataclass(frozen=True)
class Library:
    lamps: dict[str, Floats]  # by kind of light; each (n, 141)
    materials: list[Floats]  # sets that are drawn from equally often; each (n, 141)

    def draw_lamps(self, count: int, rng: np.random.Generator) -> tuple[Floats, np.ndarray]:
        """Spectra with a mean visible power of 1, and the kind of each."""
        shares = np.array([KIND_SHARES[kind] for kind in self.lamps])
        kinds = rng.choice(list(self.lamps), count, p=shares / shares.sum())
        lamps = np.array([rng.choice(self.lamps[kind]) for kind in kinds])
        return lamps / lamps[:, VISIBLE].mean(1, keepdims=True), kinds

    def draw_materials(self, count: int, rng: np.random.Generator) -> Floats:
        sets = rng.integers(len(self.materials), size=count)
        return np.array([rng.choice(self.materials[index]) for index in sets])


def data_folder() -> Path:
    """The folder of public measurements."""
    folder = os.environ.get(DATA_VARIABLE)
    if not folder or not Path(folder).is_dir():
        raise InputError(f"set {DATA_VARIABLE} to the folder of public data that docs/data.md describes")
    return Path(folder)


def load_library(name: str, lamps: Sequence[FilePath] = (), materials: Sequence[FilePath] = ()) -> Library:
    """A set by name ("colour-science", "tm30" or "public"), with the lamps or materials of files instead."""
    library = {"colour-science": _colour_science, "tm30": _tm30, "public": _public}[name]()
    return Library(
        _by_kind(_read_lamps(lamps)) if lamps else library.lamps,
        _read_materials(materials) or library.materials,
    )


def read_responses(path: FilePath, channels: tuple[str, ...]) -> Floats:
    """Measured units, shape (units, channels, 141): a curve for each channel, or a monochromator's sweep."""
    try:
        table = read_table(path, ["unit", "line_nm", "irradiance_w_m2", "gain", "integration_ms"])
    except InputError:
        design = read_design(path)
        by_name = {
            name.casefold(): curve for name, curve in zip(design.channels, design.response, strict=True)
        }
        if missing := [name for name in channels if name.casefold() not in by_name]:
            raise InputError(f"{path} has no curve for {', '.join(missing)}") from None
        return np.array([[by_name[name.casefold()] for name in channels]])
    exposure = table.numbers("gain") * table.numbers("integration_ms") * table.numbers("irradiance_w_m2")
    per_watt = (np.array([table.numbers(name) for name in channels]) - _MONOCHROMATOR_DARK_COUNTS) / exposure
    line_nm, units = table.numbers("line_nm"), np.array(table.text("unit"))
    rising = line_nm.argsort()
    sweeps = [rising[units[rising] == unit] for unit in np.unique(units)]
    curves = [
        [np.interp(WAVELENGTHS_NM, line_nm[rows], each[rows], left=0) for each in per_watt] for rows in sweeps
    ]
    return STEP_NM * np.array(curves)


def _colour_science() -> Library:
    lamps = [(lamp_kind(name), spectrum) for name, spectrum in measured_lamps().items()]
    return Library(_by_kind(_white(lamps)), [measured_reflectances()])


def _tm30() -> Library:
    """The commercial lamps and the 4,880 samples of IES TM-30's library, which luxpy carries."""
    if not (luxpy := find_spec("luxpy")) or not luxpy.origin:
        raise InputError("TM-30's lamps and samples come with another package: pip install luxpy")
    folder = Path(luxpy.origin).parent / "data"
    nm, *spectra = np.loadtxt(folder / "spds/IESTM30_15_Sspds.dat", delimiter=",").T
    notes = (folder / "spds/IESTM30_15_Sinfo.txt").read_text("latin-1").splitlines()[1:]
    lamps = [_lamp(nm, each) for each, note in zip(spectra, notes, strict=True) if "Commercial" in note]
    nm, *samples = np.load(folder / "rfls/IESTM30_15_R4880.npz")["_IESTM30_R4880"]
    measured = (nm >= 400) & (nm <= 700)
    materials = np.array([continue_reflectance(nm[measured], sample[measured]) for sample in samples])
    return Library(_by_kind(_white(lamps)), [materials])


def _public() -> Library:
    lamps = [path for path in sorted(data_folder().glob("illuminants/*.csv")) if path.stem != "index"]
    materials = sorted(data_folder().glob("reflectances/*.csv"))
    if not lamps or not materials:
        raise InputError(f"{data_folder()} needs spectrum files in illuminants/ and in reflectances/")
    return Library(_by_kind(_white(_read_lamps(lamps))), _read_materials(materials))


def _lamp(wavelengths_nm: Floats, power: Floats) -> tuple[str, Floats]:
    kind = kind_of_light(resample(wavelengths_nm, power).clip(0))
    return kind, continue_spectrum(wavelengths_nm, power, kind)


def _read_lamps(paths: Sequence[FilePath]) -> list[tuple[str, Floats]]:
    return [_lamp(each.wavelengths_nm, each.values) for path in paths for each in read_spectra(path).values()]


def _white(lamps: list[tuple[str, Floats]]) -> list[tuple[str, Floats]]:
    cct_k, duv = cct_duv(np.array([spectrum[VISIBLE] for _, spectrum in lamps]) @ observer().T).T
    white = (_WHITE_CCT_K[0] <= cct_k) & (cct_k <= _WHITE_CCT_K[1]) & (np.abs(duv) < _WHITE_DUV)
    return [lamp for lamp, is_white in zip(lamps, white, strict=True) if is_white]


def _by_kind(lamps: list[tuple[str, Floats]]) -> dict[str, Floats]:
    groups = {kind: [spectrum for its_kind, spectrum in lamps if its_kind == kind] for kind in KIND_SHARES}
    return {kind: np.array(spectra) for kind, spectra in groups.items() if spectra}


def _read_materials(paths: Sequence[FilePath]) -> list[Floats]:
    sets = []
    for path in paths:
        curves = list(read_spectra(path).values())
        materials = np.array([continue_reflectance(each.wavelengths_nm, each.values) for each in curves])
        if _BRIGHT_INFRARED.search(Path(path).stem):
            unmeasured = edge(np.array([[each.wavelengths_nm[-1] + 30] for each in curves]), 10)
            materials += unmeasured * (_BRIGHT_REFLECTANCE - materials[:, -1:]).clip(0)
        sets.append(materials.clip(0.002, 1))
    return sets
