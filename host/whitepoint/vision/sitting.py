"""One person's sitting of the test: what to show next, what they answered, and what that amounts to.

The stimulus is a ring with a gap, which a slider fades in. The person stops as soon as they can tell where
the gap is, and says where, so every answer is checked. Trials follow from the seed and the answers alone, so
a stored sitting resumes exactly.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from whitepoint.errors import InputError
from whitepoint.vision.answers import Answers
from whitepoint.vision.colours import D65, direction_at, slider_reach, xy_to_rgb
from whitepoint.vision.profile import Profile
from whitepoint.vision.room import Room

GAPS = ("up", "right", "down", "left")
PRACTICE_TRIALS = 3
ROUND_TRIALS = 11  # ten queries and one catch trial
FIRST_ROUNDS, EXTRA_ROUNDS, MOST_ROUNDS = 4, 2, 20
SLIDER_STEPS = 100
_PRACTICE_ANGLES_DEG = (105, 285)  # about 40° from every kind of confusion line


@dataclass(frozen=True)
class Trial:
    kind: str  # "query", "practice", or the catches "bright" (anyone can see it) and "blank" (nobody can)
    practice: bool
    reference: np.ndarray
    direction: np.ndarray
    gamma: np.ndarray  # at each position of the slider
    ring_rgb: np.ndarray  # linear sRGB at each position; the first is also the background
    gap: str


@dataclass(frozen=True)
class Response:
    kind: str
    reference: tuple[float, ...]
    direction: tuple[float, ...]
    gamma: float
    shown_rgb: tuple[float, ...]
    outcome: str  # "found" the gap, "missed" it, or "unseen" to the slider's end
    time: str
    room: Room | None

    def checked(self) -> "Response":
        """Raise ValueError if the stored values cannot be an answer."""
        Answers.of([self.reference], [self.direction], [self.gamma])
        return self

    @property
    def as_expected(self) -> bool:
        return self.outcome == ("unseen" if self.kind == "blank" else "found")


@dataclass
class Sitting:
    name: str
    display: str
    seed: int
    rounds: int = FIRST_ROUNDS
    responses: list[Response] = field(default_factory=list)

    @property
    def length(self) -> int:
        return PRACTICE_TRIALS + self.rounds * ROUND_TRIALS

    @property
    def finished(self) -> bool:
        return len(self.responses) >= self.length

    @property
    def answers(self) -> Answers | None:
        """Those that count: a missed gap says only that the person stopped too soon."""
        kept = [each for each in self.responses if each.kind == "query" and each.outcome != "missed"]
        rows = [(each.reference, each.direction, each.gamma, each.outcome == "unseen") for each in kept]
        return Answers.of(*zip(*rows, strict=True)) if rows else None

    @property
    def rooms(self) -> list[Room]:
        return [response.room for response in self.responses if response.room]

    @property
    def fault(self) -> str:
        """Why a finished sitting cannot be trusted, if the checks say so."""
        counted = self.responses[PRACTICE_TRIALS:]
        if np.mean([each.outcome == "missed" for each in counted if each.kind == "query"]) > 1 / 3:
            return "The gap was often missed. Next time, slide on until you are sure of it."
        if np.mean([not each.as_expected for each in counted if each.kind != "query"]) >= 1 / 2:
            return "Too many of the check pictures were answered wrongly."
        return ""

    def trial(self) -> Trial:
        from whitepoint.vision.queries import Query, next_query  # scipy, which reading a profile does without

        index = len(self.responses)
        rng, kind = np.random.default_rng([self.seed, 0, index]), self._kind(index)
        if kind == "query":
            query = next_query(self.answers, rng)
        else:
            direction = direction_at(np.radians(_PRACTICE_ANGLES_DEG[index % 2]))
            query = Query(D65, direction, float(slider_reach(D65, direction)))

        # A flat start of random length, then a random pace: where the slider stands gives nothing away.
        start = rng.uniform(0, 0.25)
        travel = np.clip((np.linspace(0, 1, SLIDER_STEPS + 1) - start) / (1 - start), 0, 1)
        growth = rng.uniform(3.5, 5.5)
        share = np.expm1(growth * travel) / np.expm1(growth)
        gamma = share * query.reach * (kind in ("query", "practice"))
        ring_rgb = np.clip(xy_to_rgb(query.reference + gamma[:, None] * query.direction), 0, 1)
        if kind == "bright":
            ring_rgb *= 1 + 2 * share[:, None]
        gap = GAPS[rng.integers(len(GAPS))]
        return Trial(kind, index < PRACTICE_TRIALS, query.reference, query.direction, gamma, ring_rgb, gap)

    def respond(self, trial: Trial, position: int, gap: str | None, room: Room | None = None) -> None:
        """Record where the slider stood and where the gap seemed to be; None if no ring appeared."""
        if not 0 <= position <= SLIDER_STEPS or gap not in (*GAPS, None):
            raise InputError(
                f"an answer is a position from 0 to {SLIDER_STEPS}, and one of {', '.join(GAPS)}"
            )
        if gap is None and position < SLIDER_STEPS:
            raise InputError("move the slider to its end before giving up")
        was_there = (trial.ring_rgb[position] != trial.ring_rgb[0]).any()
        response = Response(
            trial.kind,
            tuple(trial.reference.tolist()),
            tuple(trial.direction.tolist()),
            float(trial.gamma[position]),
            tuple(trial.ring_rgb[position].tolist()),
            "unseen" if gap is None else "found" if was_there and gap == trial.gap else "missed",
            datetime.now().astimezone().isoformat(timespec="seconds"),
            room,
        )
        self.responses.append(response)

    def extend(self) -> None:
        if self.finished:
            self.rounds = min(self.rounds + EXTRA_ROUNDS, MOST_ROUNDS)

    def profile(self) -> Profile:
        from whitepoint.vision.joint import fit

        # With every gap missed there is nothing to fit, and one empty lower bound leaves the prior as it is.
        fitted, rooms = fit(self.answers or Answers.of([D65], [[1, 0]], [0], [True])), self.rooms
        return replace(
            fitted,
            doubt=self.fault or fitted.doubt,
            name=self.name,
            display=self.display,
            room=rooms[0] if rooms else None,
            light_changed=any(room.differs_from(rooms[0]) for room in rooms),
        )

    def _kind(self, index: int) -> str:
        if index < PRACTICE_TRIALS:
            return "blank" if index == PRACTICE_TRIALS - 1 else "practice"
        number, place = divmod(index - PRACTICE_TRIALS, ROUND_TRIALS)
        catch_place = np.random.default_rng([self.seed, 1, number]).integers(1, ROUND_TRIALS)
        return ("bright", "blank")[number % 2] if place == catch_place else "query"
