"""Add leakage to a calibration that was fitted without it, as version 1 files were.

That fit took leakage for gain, and was too sure of itself. It did reproduce its readings, so they are
computed back from it and fitted again.
"""

import numpy as np

from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.unit_fit import PROBES, Evidence, fit_units
from whitepoint.spectra.lamps import is_light_name
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design, Deviations


def with_leakage(calibration: Calibration, design: Design) -> Calibration:
    # A measured reference is not in the file. The kinds of light that it made most certain stand in for it.
    stand_ins = PROBES[np.argsort(-calibration.certainty[: len(PROBES)])]
    references = [
        Reference.load(name)
        if is_light_name(name)
        else Reference.measured(name, stand_ins[index % len(PROBES)])
        for index, name in enumerate(calibration.references or ("",))
    ]
    spectra = np.array([[reference.spectrum for reference in references]])
    counts = spectra @ design.response_of(calibration.deviations).T
    fit = fit_units(design, Evidence(counts, spectra, np.array([[each.error_modes for each in references]])))
    unit = Deviations.from_vector(fit.deviations.as_vector()[0])
    log_level = np.log(counts / (spectra @ design.response_of(unit).T)).mean()
    return calibration.with_fit(
        unit._replace(log_gains=unit.log_gains + log_level), fit.certainty[0], fit.typical[0]
    )
