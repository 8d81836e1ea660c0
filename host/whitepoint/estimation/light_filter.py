"""A switching Kalman filter that tells the light from the view.

The state is the light's part of the evidence, then the view's; each observation is their sum. From one
observation to the next the view rests, creeps or is replaced, and the light holds, drifts or jumps. Each
pairing gets a Kalman update, and the results are merged by their posterior probabilities (first-order
generalised pseudo-Bayes, GPB1). benchmarks/tracking.py shows what a change of the constants does.
"""

import logging

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.light_change import CHANNELS, CHROMA, Covariances, log_densities

_log = logging.getLogger("whitepoint")

# The share of the view's variance that one step replaces: at rest, in a slow pan, at a new view. The rest are
# new views that one colour rules, which a picture's own bound already allows for.
_VIEW_RENEWALS = np.array([0, 0.25, 1, 3, 9])
_MOVE_SHARES = np.array([0.46, 0.46, 0.07, 0.01])  # the last are rare, until such views have been seen
# The light's steps, in standard deviations of all lamps, and of daylights. The first is a steady light's.
_LAMP_STEPS, _DAYLIGHT_STEPS = np.array([0.003, 0.015, 0.06, 0.25, 1]), np.array([0.03, 0.2, 0.8])
_IS_FADE = np.array([False, True, True, True, False, True, True, False])
# After a long calm, the chance at each step that the view moves, and that the light changes. The first is
# set low: to take a move for a change costs only what was learnt, while the opposite gives a wrong colour.
_MOVE_CHANCE, _CHANGE_CHANCE = 0.005, 0.002
# Pans and fades go on: this much of a recent move's or fade's probability is added to the next's prior.
_PAN_PERSISTENCE, _FADE_PERSISTENCE = 0.8, 0.9
_PAN_MEMORY = 0.8  # per observation, so that a pause of about a second does not end a pan
_RESTING = 0.9  # the share of recent observations without a move
# A view's colour in the channels depends a little on the lamp, so a change of light makes it less sure.
_FORGOTTEN_IN_CHANGE = 0.25
# A lone step or a slow creep between rests may have been the light's, so a camera at rest forgets it.
_LEAST_VIEWS_TO_KEEP, _LEAST_NEW_VIEWS, _FORGOTTEN_AT_REST = 2.5, 1.5, 0.3
# New views are counted over about ten seconds, and each makes the next likelier, even after a rest.
_NEW_VIEWS_MEMORY, _MOVE_CHANCE_PER_NEW_VIEW = 0.985, 0.02
_UNKNOWN_VARIANCE = 1e3  # a flat prior on the first light: the estimator has the real one


class LightFilter:
    """Give `update` each vector of evidence in turn; see `light_change`."""

    def __init__(self, covariances: Covariances) -> None:
        self._view_covariance = covariances.view
        size = self._size = len(covariances.view)
        light_steps = [step**2 * covariances.lamp for step in _LAMP_STEPS]
        light_steps += [step**2 * covariances.daylight for step in _DAYLIGHT_STEPS]
        # Arrays for the modes have the view's along axis 0, and the light's along axis 1.
        self._light_noise = np.pad(np.array(light_steps), [(0, 0), (0, size), (0, size)])
        self._view_noise = _VIEW_RENEWALS[:, None, None, None] * np.pad(covariances.view, (size, 0))
        self._transitions = np.ones((len(_VIEW_RENEWALS), 1, 2 * size))
        self._transitions[..., size:] = np.sqrt(1 - _VIEW_RENEWALS.clip(max=1))[:, None, None]

        self._state = np.zeros(2 * size)
        self._covariance = np.zeros((2 * size, 2 * size))
        self._covariance[:size, :size] = _UNKNOWN_VARIANCE * np.eye(size)
        self._covariance[size:, size:] = covariances.view
        self._recent_moves = _spread(1 / 3, len(_VIEW_RENEWALS))  # at first, the camera may well be moving
        self._fading = self._new_views = 0.0

    @property
    def light(self) -> Floats:
        """The evidence that an average view would give under the present light."""
        return self._state[: self._size]

    @property
    def chroma_error(self) -> float:
        """The standard deviation of the picture's part of `light`, over one picture's."""
        left = self._covariance.diagonal()[: self._size][CHROMA].sum()
        return float(left / self._view_covariance.diagonal()[CHROMA].sum()) ** 0.5

    def views(self, part: slice) -> float:
        """How many unlike views, averaged, would tell this part of `light` as well."""
        prior = self._view_covariance.diagonal()[part].sum()
        return float(prior / self._covariance.diagonal()[self._size :][part].sum()) if prior else 1.0

    def expect_change(self) -> None:
        """After a break in the evidence, the light is as likely to have changed as not."""
        self._fading = 0.5

    def update(self, evidence: Floats, noise: Floats, picture_spread: float = 1.0) -> None:
        """`noise` is the evidence's covariance; `picture_spread` is this picture's bound over the usual."""
        seen = np.isfinite(evidence)
        observation = np.tile(np.eye(self._size), 2)[seen]
        view_noise = self._view_noise.copy()
        view_noise[..., CHROMA, CHROMA] *= picture_spread**2 / _VIEW_RENEWALS.clip(1)[:, None, None, None]

        states = self._transitions * self._state
        scales = self._transitions[..., None] * self._transitions[..., None, :]
        covariances = scales * self._covariance + self._light_noise + view_noise
        innovations = (evidence[seen] - states @ observation.T)[..., None]
        cross = covariances @ observation.T
        innovation_covariances = observation @ cross + noise[seen][:, seen]
        precisions = np.linalg.inv(innovation_covariances)
        distances_squared = (innovations.mT @ precisions @ innovations)[..., 0, 0]
        log_likelihoods = log_densities(distances_squared, innovation_covariances)
        if not seen[CHROMA].any():  # only a picture tells so strong a colour from a new lamp
            log_likelihoods[_VIEW_RENEWALS > 1] = -np.inf
        chances = self._weigh_modes(log_likelihoods)

        gains = cross @ precisions
        states = states + (gains @ innovations)[..., 0]
        self._state = np.tensordot(chances, states)
        apart = (states - self._state)[..., None]
        merged = np.tensordot(chances, covariances - gains @ cross.mT + apart * apart.mT)
        self._covariance = (merged + merged.T) / 2

        changed = 1 - chances[:, 0].sum()
        if changed > 0.5:
            _log.debug("the light is changing, with probability %.2f", changed)
        views = max(self.views(CHANNELS), self.views(CHROMA))
        is_resting = self._recent_moves[0] > _RESTING
        unsure = is_resting and views < _LEAST_VIEWS_TO_KEEP and self._new_views < _LEAST_NEW_VIEWS
        self._forget_view(_FORGOTTEN_IN_CHANGE * changed + _FORGOTTEN_AT_REST * unsure)

    def _weigh_modes(self, log_likelihoods: Floats) -> Floats:
        """The posterior probability of each mode, which also sets the next step's priors."""
        move_chance = min(_MOVE_CHANCE + _MOVE_CHANCE_PER_NEW_VIEW * self._new_views, 0.5)
        from_rest = np.array([1 - move_chance, *move_chance * _MOVE_SHARES])
        view_prior = _PAN_PERSISTENCE * self._recent_moves + (1 - _PAN_PERSISTENCE) * from_rest
        light_prior = _spread(_CHANGE_CHANCE + _FADE_PERSISTENCE * self._fading, len(_IS_FADE))
        chances = np.outer(view_prior, light_prior) * np.exp(log_likelihoods - log_likelihoods.max())
        chances /= chances.sum()
        self._recent_moves = _PAN_MEMORY * self._recent_moves + (1 - _PAN_MEMORY) * chances.sum(1)
        self._fading = float(chances.sum(0) @ _IS_FADE)
        self._new_views = _NEW_VIEWS_MEMORY * self._new_views + chances[_VIEW_RENEWALS >= 1, 0].sum()
        return chances

    def _forget_view(self, share: float) -> None:
        """Move this share of the view's estimated colour into the light's, which leaves their sum alone."""
        moved = np.vstack([-np.eye(self._size), np.eye(self._size)])
        transition = np.eye(2 * self._size)
        transition[:, self._size :] -= share * moved
        renewed = (1 - (1 - share) ** 2) * moved @ self._view_covariance @ moved.T
        self._state = transition @ self._state
        self._covariance = transition @ self._covariance @ transition.T + renewed


def _spread(chance: float, modes: int) -> Floats:
    """Probabilities in which all modes but the first share this chance evenly."""
    return np.array([1 - chance, *[chance / (modes - 1)] * (modes - 1)])
