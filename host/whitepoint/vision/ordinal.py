"""The kinds of query that adjustment is compared with: each yields only an order among colours."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_ndtr

ITEMS_SHOWN = {"paired": 1, "triplet": 2, "nearest-neighbour": 5, "ranking": 5}


def ordinal_metric(
    kind: str, metric: np.ndarray, count: int, log_noise: float, rng: np.random.Generator
) -> np.ndarray:
    """Put `count` queries to a person with this metric, and estimate it, up to scale, from the answers.

    Colours are Gaussian around the reference, at about threshold, and each distance is felt with the same
    noise as an adjustment has.
    """
    shown = ITEMS_SHOWN[kind]
    items = rng.standard_normal((count, shown, 2))
    truth = metric / np.trace(metric)
    felt = 0.5 * np.log(np.einsum("qni,ij,qnj->qn", items, truth, items))
    felt += log_noise * rng.standard_normal(felt.shape)
    if kind == "paired":  # similar or not, which is an order between the colour and the threshold
        return _fit(items[:, 0], np.diag(np.sign(felt[:, 0])), log_noise)

    nearer, farther = np.triu_indices(shown, 1)
    known = nearer == 0 if kind == "nearest-neighbour" else slice(None)
    contrasts = np.eye(shown)[farther[known]] - np.eye(shown)[nearer[known]]
    in_order = np.take_along_axis(items, felt.argsort(1)[..., None], axis=1)
    return _fit(in_order, contrasts, log_noise * np.sqrt(2))


def _fit(items: np.ndarray, contrasts: np.ndarray, log_noise: float) -> np.ndarray:
    """The probit estimate, given that these contrasts of the items' log distances felt positive."""
    x, y = items[..., 0], items[..., 1]

    def loss(cholesky: np.ndarray, noise: float) -> tuple[float, np.ndarray]:
        first, second = cholesky[0] * x + cholesky[1] * y, cholesky[2] * y
        squares = first**2 + second**2 + 1e-12
        margins = 0.5 * np.log(squares) @ contrasts.T / noise
        log_chances = log_ndtr(margins)
        pull = np.exp(-0.5 * margins**2 - log_chances) @ contrasts / (np.sqrt(2 * np.pi) * noise * squares)
        slope = np.array([(pull * part).sum() for part in (first * x, first * y, second * y)])
        offset = cholesky - circle  # a faint prior settles what the orders leave open
        return 0.25 * offset @ offset - log_chances.sum(), 0.5 * offset - slope

    cholesky = circle = np.array([1, 0, 1]) / np.sqrt(2)
    # Few orders leave a sharp likelihood flat on top; a blunter one peaks near the middle of that plateau.
    sharpest = max(log_noise, min(0.15, 2 / x.size))
    for noise in (0.5, sharpest):
        cholesky = minimize(loss, cholesky, (noise,), jac=True, options={"gtol": 1e-3}).x
    root = np.array([cholesky[:2], [0, cholesky[2]]])
    return root.T @ root
