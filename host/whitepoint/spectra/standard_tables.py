"""Standard curves and samples from colour-science, stored in a file because importing it takes over a second.

`python -m whitepoint.spectra.standard_tables` writes the file again. A test holds it against colour-science.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE_NM, WAVELENGTHS_NM, resample

PATH = Path(__file__).with_suffix(".npz")
DEFAULT_CAMERA = "Nikon 5100 (NPL)"
LOCUS_MIREDS = np.arange(1.0, 1200.0)
DAYLIGHT_MIREDS = np.linspace(40, 250, 43)  # 25,000 to 4000 K, the range of the CIE's model


@cache
def standard_table(name: str) -> Floats:
    """One of the arrays of `compute_tables`, read-only."""
    with np.load(PATH) as stored:
        table = stored[name]
    table.flags.writeable = False
    return table


@cache
def named_curves(kind: str) -> dict[str, Floats]:
    """The "lamp" or "chart" curves by name, on the whole grid, with NaN where they were not measured."""
    return dict(zip(standard_table(f"{kind}_names").tolist(), standard_table(f"{kind}s"), strict=True))


def compute_tables() -> dict[str, Any]:
    from whitepoint.spectra.science import colour

    def visible(curves: Any) -> Floats:
        return np.array([np.interp(VISIBLE_NM, curves.wavelengths, column) for column in curves.values.T])

    def measured(curves: Any) -> Floats:
        return np.array([resample(curve.wavelengths, curve.values) for curve in curves])

    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
    blackbodies = colour.colorimetry.planck_law(observer.wavelengths * 1e-9, 1e6 / LOCUS_MIREDS)
    daylights = [
        colour.sd_CIE_illuminant_D_series(xy, M1_M2_rounding=False)
        for xy in colour.temperature.CCT_to_xy_CIE_D(1e6 / DAYLIGHT_MIREDS)
    ]
    lamps = {**colour.SDS_ILLUMINANTS, **colour.SDS_LIGHT_SOURCES}
    chart = colour.SDS_COLOURCHECKERS["BabelColor Average"]
    cie_2017 = colour.quality.cfi2017.load_TCS_CIE2017(colour.SpectralShape(380, 780, 5))
    rawtoaces = colour.characterisation.read_training_data_rawtoaces_v1()
    return {
        "observer": visible(observer),
        "observer_10_deg": visible(colour.MSDS_CMFS["CIE 1964 10 Degree Standard Observer"]),
        "default_camera": visible(colour.MSDS_CAMERA_SENSITIVITIES[DEFAULT_CAMERA]),
        "planckian_uv": colour.UCS_to_uv(colour.XYZ_to_UCS(blackbodies.T @ observer.values)),
        "xyz_to_srgb": colour.RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB,
        "xyz_to_bradford": colour.adaptation.CAT_BRADFORD,
        "daylights": np.array(
            [np.interp(WAVELENGTHS_NM, sd.wavelengths, sd.values / 100) for sd in daylights]
        ),
        "lamp_names": np.array(list(lamps)),
        "lamps": measured(lamps.values()),
        "chart_names": np.array(list(chart)),
        "charts": measured(chart.values()),
        "cie_2017_samples": measured(cie_2017.to_sds()).astype(np.float32),
        "rawtoaces_samples": measured(rawtoaces.to_sds()).astype(np.float32),
    }


if __name__ == "__main__":
    np.savez_compressed(PATH, **compute_tables())
