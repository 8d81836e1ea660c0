"""The estimator, beside a matrix with colour-science's Ohno CCT, and beside the paper's network."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

import whitepoint
from benchmarks.commands import command
from benchmarks.timing import Case
from whitepoint.calibrating import calibrate
from whitepoint.chips import CHANNELS
from whitepoint.estimation.smoothing import Smoother
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.science import colour
from whitepoint.spectra.tolerances import Design
from whitepoint.training.recipe import OwnData, Recipe
from whitepoint.training.samples import Sampler

CHIP = "as7343"
BATCH = 100_000


def paper_network() -> Callable[[np.ndarray], object]:
    """512-1024-512 on one thread. Its speed does not depend on its weights, so they are random."""
    rng, nodes, constants, name = np.random.default_rng(0), [], [], "in"
    for layer, shape in enumerate(pairwise([len(CHANNELS[CHIP]), 512, 1024, 512, 3])):
        constants.append(numpy_helper.from_array(rng.normal(0, 0.05, shape).astype(np.float32), f"w{layer}"))
        constants.append(numpy_helper.from_array(np.zeros(shape[1], np.float32), f"b{layer}"))
        nodes.append(helper.make_node("Gemm", [name, f"w{layer}", f"b{layer}"], [f"sum{layer}"]))
        nodes.append(helper.make_node("Relu", [f"sum{layer}"], [name := f"out{layer}"]))
    ends = [[helper.make_tensor_value_info(end, TensorProto.FLOAT, ["n", None])] for end in ("in", name)]
    graph = helper.make_graph(nodes, "paper", *ends, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda rows: [session.run(None, {"in": part}) for part in np.array_split(rows, len(rows) // 512)]


def cases(folder: Path) -> Iterator[Case]:
    batch = Sampler(Design.of_chip(CHIP), Recipe(samples=1), OwnData(), np.random.default_rng(7)).batch(
        BATCH, plain=True
    )
    counts, rows = batch.basic_counts, cycle(batch.basic_counts[:1000].astype(float))
    estimator = whitepoint.Estimator.load(CHIP)
    camera = whitepoint.Camera("a camera", default_sensitivities())

    def ours(basic_counts: np.ndarray) -> object:
        light = estimator.estimate(basic_counts)
        return light.cct_k, light.gains(camera)

    spectra = np.linalg.lstsq(counts, batch.arriving[:, VISIBLE])[0]
    to_xyz, to_rgb = spectra @ observer().T, spectra @ default_sensitivities().T

    def matrix_and_ohno(basic_counts: np.ndarray) -> object:
        rgb = basic_counts @ to_rgb
        return colour.temperature.XYZ_to_CCT_Ohno2013(basic_counts @ to_xyz), rgb[1] / rgb

    paper, smoother = paper_network(), Smoother(estimator)
    yield Case("estimate with CCT and gains", "api", "1 reading", lambda: ours(next(rows)))
    yield Case("peer: matrix, then Ohno CCT", "api", "1 reading", lambda: matrix_and_ohno(next(rows)))
    yield Case("estimate with CCT and gains", "api", "100,000 readings", lambda: ours(counts), BATCH)
    yield Case("peer: the paper's network alone", "api", "100,000 readings", lambda: paper(counts), BATCH)
    yield Case(
        "estimate and fuse", "api", "1 reading", lambda: smoother.update(estimator.estimate(next(rows)))
    )
    yield Case("load a model", "api", CHIP, lambda: whitepoint.Estimator.load(CHIP))

    lights = ["daylight:5500", "halogen:2900", "LED-B3", "FL11"]
    captures = [(nominal_response(CHIP) @ light_spectrum(name), name) for name in lights]
    yield Case("calibrate", "api", "1 light", lambda: calibrate(CHIP, captures[:1]))
    yield Case("calibrate", "api", "32 lights", lambda: calibrate(CHIP, captures * 8))

    in_folder = partial(command, folder=folder)
    np.savetxt(
        folder / "shown.csv", [captures[0][0]], delimiter=",", header=",".join(CHANNELS[CHIP]), comments=""
    )
    yield Case(
        "calibrate",
        "cli",
        "a file",
        in_folder("calibrate", "shown.csv", "--reference", lights[0], "--output", "unit.json", "--force"),
    )
    yield Case(
        "calibrate",
        "cli",
        "a virtual board",
        in_folder("calibrate", "--port", f"sim://{CHIP}", "--reference", "D65"),
    )
    yield Case(
        "train",
        "cli",
        "100,000 samples",
        in_folder("train", "--sensor", CHIP, "--samples", 100_000, "--force"),
    )
    yield Case("train", "cli", "a shipped model", in_folder("train", "--sensor", CHIP, "--force"), slow=True)
