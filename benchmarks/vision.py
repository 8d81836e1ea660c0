"""Accuracy of the vision test and of recolouring, on simulated people.

python -m benchmarks.vision [--observers 400] [--seed 2027] [--only TABLE]

The tables are stopping, accuracy, guessing, ellipses and recolouring. The ellipses need macadam1942.csv and
brown1957.csv in the folder that the environment variable WHITEPOINT_DATA names.
"""

import argparse
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from whitepoint import vision
from whitepoint.progress import shown
from whitepoint.spectra.science import colour
from whitepoint.spectra.srgb import decode_srgb
from whitepoint.textio.tables import read_table
from whitepoint.vision.classification import line_error_deg
from whitepoint.vision.colours import (
    D65,
    RGB_TO_XYZ,
    XYZ_TO_RGB,
    axis_deg,
    axis_difference_deg,
    rgb_to_xy,
    slider_reach,
    unit,
    xy_to_xyz,
)
from whitepoint.vision.eye import Ellipse, confusion_directions, line_parameters
from whitepoint.vision.observers import TYPES, ConeObserver, EllipseObserver, gaussian_queries
from whitepoint.vision.published import Estimate
from whitepoint.vision.seeing import normal_steps
from whitepoint.vision.sitting import SLIDER_STEPS, Sitting, Trial

LAPSE_RATE = 0.05
WEBER_FRACTIONS = {"colour only": np.inf, "and 5% in lightness": 0.05, "and 2% in lightness": 0.02}

Row = tuple[str, ...]
# Where a guesser stops on a slider that ends at `reach`.
GUESSERS: dict[str, Callable[[np.random.Generator, np.ndarray], np.ndarray]] = {
    "Anywhere up to the end": lambda rng, reach: rng.uniform(0, reach),
    "Uniform up to 0.05": lambda rng, reach: rng.uniform(0, 0.05, len(reach)),
    "Log-uniform, 0.001 to the end": lambda rng, reach: np.exp(rng.uniform(np.log(0.001), np.log(reach))),
    "Log-normal around 0.02, log SD 1": lambda rng, reach: rng.lognormal(np.log(0.02), 1, len(reach)),
    "Around a fifth of the way": lambda rng, reach: reach * rng.lognormal(np.log(0.2), 0.7, len(reach)),
}


def people(count: int, seed: int, **kind: float) -> Iterator[tuple[ConeObserver, np.random.Generator]]:
    """The same people for every method, a quarter of each type."""
    for index in shown(range(count), "observers"):
        rng = np.random.default_rng([seed, index])
        yield ConeObserver.random(TYPES[index % len(TYPES)], rng, **kind), rng


def take_test(stop_at: Callable[[Trial], float], sitting: Sitting, pictures: float = np.inf) -> Sitting:
    """Answer as on the page, up to so many pictures. Every check is passed, so only the gammas tell."""
    while not sitting.finished and sitting.answered < pictures:
        trial = sitting.trial()
        gamma = stop_at(trial) if trial.kind == "query" else np.inf if trial.kind == "blank" else None
        position = SLIDER_STEPS if gamma is None else int(np.searchsorted(trial.gamma, gamma))
        sitting.respond(trial, min(position, SLIDER_STEPS), trial.gap if position <= SLIDER_STEPS else None)
    return sitting


def by_sight(
    person: ConeObserver, rng: np.random.Generator, log_noise: float, lapse_rate: float = LAPSE_RATE
) -> Callable[[Trial], float]:
    def stop_at(trial: Trial) -> float:
        given = person.answer(trial.reference[None], trial.direction[None], rng, log_noise, lapse_rate)
        return np.inf if given.at_end[0] else given.gamma[0]

    return stop_at


def by_guessing(name: str, rng: np.random.Generator) -> Callable[[Trial], float]:
    return lambda trial: GUESSERS[name](rng, trial.gamma[-1:])[0]


def stopping(count: int, seed: int) -> Iterator[Row]:
    """The whole test, which stops by itself."""
    yield "Answers", "People", "Right type", "Inconclusive", "Mean pictures", "Line error"

    def sit(stop_at: Callable[[Trial], float], rng: np.random.Generator) -> tuple[vision.Profile, int]:
        sitting = take_test(stop_at, Sitting("simulated", "", int(rng.integers(2**48))))
        return sitting.profile(), sitting.answered

    for label, noise, kind, share in [
        ("Log SD 1", 1.0, {}, 1),
        ("Log SD 0.2", 0.2, {}, 4),
        ("Log SD 0.2, mild (threefold) loss", 0.2, {"remaining": 1 / 3}, 4),
    ]:
        scores = []
        for person, rng in people(count // share, seed, **kind):
            profile, pictures = sit(by_sight(person, rng, noise), rng)
            error = 90.0 if profile.rejection else line_error_deg(profile.eye.parameters, person.copunctal_xy)
            error = np.nan if person.type == "normal" else error
            scores.append((profile.type == person.type, profile.type == "inconclusive", pictures, error))
        right, unsure, lengths, errors = np.array(scores).T
        shares = f"{right.mean():.1%}", f"{unsure.mean():.1%}"
        yield label, str(len(scores)), *shares, f"{lengths.mean():.0f}", f"{np.nanmedian(errors):.2f}°"

    for name in GUESSERS:
        rng = np.random.default_rng(seed)
        tests = [sit(by_guessing(name, rng), rng) for _ in shown(range(count // 8), "guessers")]
        unsure, length = np.mean([(profile.type == "inconclusive", n) for profile, n in tests], axis=0)
        yield f"Random. {name}", str(len(tests)), "", f"{unsure:.1%}", f"{length:.0f}", ""


def accuracy(count: int, seed: int) -> Iterator[Row]:
    yield "Method", "Queries", "Noise", "Line error", "Right type", "Inconclusive", "Interval holds"

    def row(method: str, queries: int, noise: float, scores: list[tuple]) -> Row:
        errors, right, unsure, held = np.array(scores, dtype=float).T
        shares = [f"{right.mean():.1%}", f"{unsure.mean():.1%}"]
        holds = "" if np.isnan(held).all() else f"{np.nanmean(held):.0%}"
        return method, str(queries), f"{noise:g}", f"{np.nanmedian(errors):.2f}°", *shares, holds

    def joint(person: ConeObserver, answers: vision.Answers) -> tuple:
        profile = vision.fit(answers)
        low, high = profile.summary()["line_angle_interval_deg"] or (0, 0)
        miss = abs(axis_difference_deg(axis_deg(person.copunctal_xy - D65), (low + high) / 2))
        return score(
            person,
            None if profile.rejection else profile.eye.parameters,
            profile.type,
            miss < (high - low) / 2,
        )

    def score(person: ConeObserver, lines: np.ndarray | None, found: str, held: float = np.nan) -> tuple:
        """A missing answer is the worst error. Normal people have no confusion lines to score."""
        error = 90.0 if lines is None else line_error_deg(lines, person.copunctal_xy)
        error, held = (np.nan, np.nan) if person.type == "normal" else (error, held)
        return error, found == person.type, found == "inconclusive", held

    published, relaxed, plain = [], [], []
    for person, rng in people(count, seed):
        answers = person.answer(*gaussian_queries(160, rng), rng, 0.2, LAPSE_RATE)
        fitted = vision.fit_published(answers)
        point = fitted.crossing.point_xy
        published.append(
            score(person, None if point is None else np.array(line_parameters(point)), fitted.type)
        )
        relaxed.append(score(person, widened_cones(fitted.estimates), ""))
        plain.append(joint(person, answers))
    yield row("Published", 160, 0.2, published)
    yield *row("Published, cones scaled until they just meet", 160, 0.2, relaxed)[:4], "", "", ""
    yield row("Joint, the published queries", 160, 0.2, plain)

    for label, stops, noise, kind, share in [
        ("Joint, adaptive", (24, 40), 0.2, {}, 1),
        ("Joint, adaptive", (40, 80), 1.0, {}, 1),
        ("Joint, adaptive, mild (threefold) loss", (40,), 0.2, {"remaining": 1 / 3}, 4),
    ]:
        tests = [
            (person, person.take_adaptive_test(stops[-1], rng, noise, LAPSE_RATE))
            for person, rng in people(count // share, seed, **kind)
        ]
        for stop in stops:
            yield row(label, stop, noise, [joint(person, answers[:stop]) for person, answers in tests])


def widened_cones(estimates: list[Estimate]) -> np.ndarray:
    """A stronger baseline that always answers: the lines whose worst miss, over τ / gap, is least."""
    grid = np.stack(np.meshgrid(np.radians(np.arange(0, 180, 0.5)), np.linspace(-5, 5, 101)), -1).reshape(
        -1, 2
    )
    angles_deg = axis_deg(confusion_directions(grid, np.array([each.reference for each in estimates])))
    misses = np.abs(axis_difference_deg(angles_deg, [each.ellipse.angle_deg for each in estimates]))
    return grid[(misses * [each.gap / each.tau for each in estimates]).max(1).argmin()]


def guessing(count: int, seed: int) -> Iterator[Row]:
    sizes = (24, 40, 80)
    yield "Random answers: inconclusive", *(f"{size} answers" for size in sizes)

    def inconclusive(way: Callable, size: int, rng: np.random.Generator) -> bool:
        references, directions = gaussian_queries(size, rng)
        gamma = way(rng, slider_reach(references, unit(directions)))
        return vision.fit(vision.Answers.of(references, unit(directions), gamma)).type == "inconclusive"

    for name, way in GUESSERS.items():
        rng = np.random.default_rng(seed)
        yield name, *(f"{np.mean([inconclusive(way, n, rng) for _ in range(count // 4)]):.0%}" for n in sizes)


def measured_ellipses(folder: Path) -> dict[str, list[Ellipse]]:
    def read(name: str, columns: list[str], scale: float) -> list[Ellipse]:
        table = read_table(folder / name, ["x", "y", *columns])
        rows = np.column_stack([table.numbers(column) for column in ["x", "y", *columns]])
        if "field_deg" in table:  # one centre is measured twice; the other field size is left out
            rows = rows[table.numbers("field_deg") == 10]
        return [Ellipse((x, y), major * scale, minor * scale, angle) for x, y, major, minor, angle in rows]

    return {
        "MacAdam 1942": read("macadam1942.csv", ["obs_a_1e3", "obs_b_1e3", "obs_theta_deg"], 1e-3),
        "Brown 1957": read("brown1957.csv", ["a", "b", "theta_deg"], 1),
    }


def recover(truth: list[Ellipse], rng: np.random.Generator) -> tuple[str, np.ndarray]:
    """The type, and each ellipse's errors in angle (degrees) and in log major and minor axis."""
    queries = gaussian_queries(20 * len(truth), rng, np.array([ellipse.centre_xy for ellipse in truth]))
    profile = vision.fit(EllipseObserver("normal", D65, truth).answer(*queries, rng, 0.1, bounded=False))
    errors = [
        (axis_difference_deg(a.angle_deg, b.angle_deg), np.log(a.major / b.major), np.log(a.minor / b.minor))
        for a, b in zip(profile.eye.ellipses(), truth, strict=True)
    ]
    return profile.type, np.abs(errors)


def ellipses(count: int, seed: int) -> Iterator[Row]:
    yield "Measured ellipses", "Normal", "Angle error", "Major axis error", "Minor axis error"
    if not (folder := os.environ.get("WHITEPOINT_DATA")):
        yield "Skipped: WHITEPOINT_DATA is not set", "", "", "", ""
        return
    for name, truth in measured_ellipses(Path(folder)).items():
        types, errors = zip(
            *(recover(truth, np.random.default_rng([seed, run])) for run in range(count // 20)), strict=True
        )
        angle, major, minor = np.median(np.vstack(errors), axis=0)
        yield (
            name,
            f"{types.count('normal')} of {len(types)}",
            f"{angle:.1f}°",
            f"{major:.1%}",
            f"{minor:.1%}",
        )


def confusable_pairs(person: ConeObserver, weber: float, rng: np.random.Generator) -> np.ndarray:
    """Up to 500 pairs (2, n, 3) in linear sRGB: three normal steps apart or more, and under one of theirs."""
    first = decode_srgb(rng.uniform(0.1, 0.95, (10_000, 3)))
    lengths = rng.choice([-1, 1], len(first)) * np.exp(rng.uniform(np.log(0.02), np.log(2), len(first)))
    along_line = unit(XYZ_TO_RGB @ xy_to_xyz(person.copunctal_xy))
    second = first + (lengths * (first @ RGB_TO_XYZ[1]))[:, None] * along_line
    second *= rng.lognormal(0, 0.004, second.shape)
    wanted = (second > 0).all(1) & (second < 1).all(1) & (person.steps_between(first, second, weber) < 1)
    wanted &= normal_steps(rgb_to_xy(first), rgb_to_xy(second)) >= 3
    return np.stack([first[wanted], second[wanted]])[:, :500]


def daltonised(rgb: np.ndarray, type: str, strength: float) -> np.ndarray:
    """Fidaner's method, told the right type: what Machado's dichromat loses goes to the other primaries."""
    name = {"protan": "Protanomaly", "deutan": "Deuteranomaly", "tritan": "Tritanomaly"}[type]
    with colour.utilities.suppress_warnings(colour_usage_warnings=True):
        lost = rgb - rgb @ colour.matrix_cvd_Machado2009(name, 1.0).T
    spread = (
        [[1, 0, 0.7], [0, 1, 0.7], [0, 0, 0]] if type == "tritan" else [[0, 0, 0], [0.7, 1, 0], [0.7, 0, 1]]
    )
    return np.clip(rgb + strength * lost @ np.transpose(spread), 0, 1)


def compare_recolouring(
    person: ConeObserver, profile: vision.Profile, weber: float, rng: np.random.Generator
) -> np.ndarray:
    """The number of pairs, of those still confused after ours and after generic, and summed CIEDE2000."""
    pairs = confusable_pairs(person, weber, rng)
    if not pairs.size:
        return np.zeros(4)
    before = colour.XYZ_to_Lab(pairs @ RGB_TO_XYZ.T)

    def change(after: np.ndarray) -> float:
        return float(colour.delta_E(before, colour.XYZ_to_Lab(after @ RGB_TO_XYZ.T)).mean())

    ours = vision.recolour(pairs, profile)
    budget = change(ours)
    strength = brentq(lambda guess: change(daltonised(pairs, person.type, guess)) - budget, 0, 50, xtol=1e-3)
    generic = daltonised(pairs, person.type, strength)
    confused = [(person.steps_between(*after, weber) < 1).sum() for after in (ours, generic)]
    return np.array([pairs.shape[1], *confused, budget * pairs.shape[1]])


def recolouring(count: int, seed: int) -> Iterator[Row]:
    yield "The person sees", "Type", "Pairs", "Still confused: ours", "Generic", "Mean ΔE₀₀ of both"
    tested = [
        (person, vision.fit(person.take_adaptive_test(40, rng, 0.2, LAPSE_RATE)), rng)
        for person, rng in people(count // 5, seed)
        if person.type != "normal"
    ]
    for label, weber in WEBER_FRACTIONS.items():
        totals = {name: np.zeros(4) for name in TYPES[:3]}
        for person, profile, rng in tested:
            totals[person.type] += compare_recolouring(person, profile, weber, rng)
        for name, (pairs, ours, generic, change) in (totals | {"all": sum(totals.values())}).items():
            yield (
                label,
                name,
                f"{pairs:,.0f}",
                f"{ours / pairs:.2%}",
                f"{generic / pairs:.2%}",
                f"{change / pairs:.1f}",
            )


def main() -> None:
    tables = {table.__name__: table for table in (stopping, accuracy, guessing, ellipses, recolouring)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--observers", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=tables)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else tables:
        for number, row in enumerate(tables[name](arguments.observers, arguments.seed)):
            print(
                "|",
                " | ".join(row),
                "|" + ("\n" + "|---" * len(row) + "|" if number == 0 else ""),
                flush=True,
            )
        print()


if __name__ == "__main__":
    main()
