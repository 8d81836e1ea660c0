"""One person's sitting of the test: what to show next, what they answered, and what that amounts to.

The stimulus is a ring with a gap, which a slider fades in. The person stops as soon as they can tell where
the gap is, and says where, so every answer is checked. Trials follow from the seed and the answers alone, so
a stored sitting resumes exactly. It goes on, round by round, until the type is clear.
"""

import logging
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from whitepoint.errors import InputError
from whitepoint.vision.answers import Answers
from whitepoint.vision.colours import D65, direction_at, slider_reach, xy_to_rgb
from whitepoint.vision.profile import Profile
from whitepoint.vision.room import Room

log = logging.getLogger("whitepoint")

GAPS = ("up", "right", "down", "left")
PRACTICE_TRIALS = 3
ROUND_TRIALS = 11  # ten queries and one catch trial
# In pictures after the practice: a first test, each refinement, and all of them together.
SHORTEST_TEST, LONGEST_TEST, REFINEMENT, MOST_PICTURES = (rounds * ROUND_TRIALS for rounds in (3, 8, 2, 20))
# Stopping early takes more certainty than a final result, because each round is another chance to err.
_CLEAR_TYPE, _CLEAR_GUESSING = 0.95, 0.05  # posterior probabilities: at least, and at most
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

    @property
    def as_expected(self) -> bool:
        return self.outcome == ("unseen" if self.kind == "blank" else "found")


@dataclass
class Sitting:
    name: str
    display: str
    seed: int
    responses: list[Response] = field(default_factory=list)
    length: int | None = None  # in pictures after the practice; None until the first test has stopped

    @property
    def answered(self) -> int:
        """How many pictures have been answered since the practice."""
        return max(len(self.responses) - PRACTICE_TRIALS, 0)

    @property
    def finished(self) -> bool:
        return self.length is not None and self.answered >= self.length

    @property
    def refining(self) -> bool:
        return self.length is not None and not self.finished

    @property
    def can_refine(self) -> bool:
        """More pictures do not make up for failed checks."""
        return self.finished and self.answered + REFINEMENT <= MOST_PICTURES and not self._failed_check()

    @property
    def answers(self) -> Answers:
        """All that the result follows from."""
        # With every gap missed there is nothing to fit, and one empty lower bound leaves the prior as it is.
        answers = self._query_answers() or Answers.of([D65], [[1, 0]], [0], [True])
        return replace(answers, failed_check=self._failed_check())

    @property
    def rooms(self) -> list[Room]:
        return [response.room for response in self.responses if response.room]

    def trial(self) -> Trial:
        """The picture to show next."""
        from whitepoint.vision.queries import Query, next_query  # scipy, which reading a profile does without

        index = len(self.responses)
        rng, kind = np.random.default_rng([self.seed, 0, index]), self._kind(index)
        if kind == "query":
            query = next_query(self._query_answers(), rng)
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
        if self.length is None and self._may_stop():
            self.length = self.answered

    def refine(self) -> None:
        """Add pictures to a finished test."""
        if self.can_refine:
            self.length = self.answered + REFINEMENT

    def stop_refining(self) -> None:
        """Finish here. The extra answers given so far count."""
        if self.refining:
            self.length = self.answered

    def profile(self) -> Profile:
        from whitepoint.vision.joint import fit

        rooms = self.rooms
        return replace(
            fit(self.answers),
            name=self.name,
            display=self.display,
            room=rooms[0] if rooms else None,
            light_changed=any(room.differs_from(rooms[0]) for room in rooms),
        )

    def _may_stop(self) -> bool:
        if self.answered < SHORTEST_TEST or self.answered % ROUND_TRIALS:
            return False
        clear = self._type_is_clear()
        # The type is left out, because traces go into bug reports.
        log.debug(
            "vision test: after %d pictures the type is %sclear", self.answered, "" if clear else "not "
        )
        return clear or self.answered >= LONGEST_TEST

    def _type_is_clear(self) -> bool:
        from whitepoint.vision.guessing import guessing_probability
        from whitepoint.vision.posterior import fit_posterior

        profile, answers = self.profile(), self.answers
        if profile.probabilities.get(profile.type, 0) < _CLEAR_TYPE:
            return False
        return guessing_probability(answers, fit_posterior(answers)) <= _CLEAR_GUESSING

    def _query_answers(self) -> Answers | None:
        """Those that count: a missed gap says only that the person stopped too soon."""
        kept = [each for each in self.responses if each.kind == "query" and each.outcome != "missed"]
        rows = [(each.reference, each.direction, each.gamma, each.outcome == "unseen") for each in kept]
        return Answers.of(*zip(*rows, strict=True)) if rows else None

    def _failed_check(self) -> str:
        counted = self.responses[PRACTICE_TRIALS:]
        missed = [each.outcome == "missed" for each in counted if each.kind == "query"]
        wrong = [not each.as_expected for each in counted if each.kind != "query"]
        # Guessing misses three gaps in four, and ignoring the picture fails at least one kind of catch.
        if sum(missed) > len(missed) / 3:
            return "gaps"
        return "catches" if wrong and sum(wrong) >= len(wrong) / 2 else ""

    def _kind(self, index: int) -> str:
        if index < PRACTICE_TRIALS:
            return "blank" if index == PRACTICE_TRIALS - 1 else "practice"
        number, place = divmod(index - PRACTICE_TRIALS, ROUND_TRIALS)
        catch_place = np.random.default_rng([self.seed, 1, number]).integers(1, ROUND_TRIALS)
        return ("bright", "blank")[number % 2] if place == catch_place else "query"
