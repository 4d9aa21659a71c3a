"""Minimizes the model's mean absolute relative error over the logarithms of its constants.

A weak pull towards each constant's first guess settles those that the samples leave open. Slopes cost a prediction for
each sample and constant, so a round measures them once, and SciPy then takes several steps on the model's true errors.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from fit.bridge import Array, Model

ROUNDS, TRIALS_PER_ROUND = 4, 8
GROUP_SAMPLES = 200  # a larger group is thinned out to this many
STEP_WEIGHT = 3
USUAL_ERROR = 0.08  # a group with a larger mean error counts less
SMOOTHING = 0.02  # rounds off the corner of the absolute error
PULL, ENERGY_PULL = 0.004, 0.15  # the energies were measured, so their scales have more reason to stay
NUDGE = 0.03  # for slopes, as a logarithm
STEEPEST_SLOPE = 2  # anything steeper is a jump to another tile shape


class Points(NamedTuple):
    """The samples that a round fits. A row of `slopes` has d log(time) / d log(constant) for each constant."""

    samples: Array
    weights: Array
    slopes: Array


def weigh_group(model: Model, group: Array, values: Array) -> tuple[Array, Array]:
    """The samples that stand for a group, and their weights."""
    count = min(len(group), GROUP_SAMPLES)
    kept = group[np.arange(count) * len(group) // count]
    # A group counts by the square root of its size, and products count double.
    weights = np.full(count, np.sqrt(len(group) / GROUP_SAMPLES) / count)
    weights[[model.samples[index].is_judged_gemm for index in kept]] *= 2
    # The operators of whole steps count by their time, since it is their sum that is wanted.
    by_time = STEP_WEIGHT * model.measured_us[kept] / model.measured_us[group].mean()
    weights *= np.where([model.samples[index].is_from_step for index in kept], by_time, 1)
    # A group that no constants can explain, such as one from an old library, must not pull them from the others.
    error = np.abs(model.ratios(values, kept) - 1).mean()
    return kept, weights * USUAL_ERROR / max(USUAL_ERROR, error)


def measure_points(model: Model, values: Array) -> Points:
    groups = [weigh_group(model, group, values) for group in model.groups()]
    samples, weights = (np.concatenate(column) for column in zip(*groups, strict=True))
    ratios = model.ratios(values, samples)
    kind_bits = np.array([1 << model.samples[index].kind for index in samples])
    slopes = np.zeros((len(samples), len(values)))
    for column, constant in enumerate(model.constants):
        affected = kind_bits & constant.kinds != 0
        nudged = values.copy()
        nudged[column] *= np.exp(NUDGE)
        slopes[affected, column] = np.log(model.ratios(nudged, samples[affected]) / ratios[affected]) / NUDGE
    return Points(samples, weights, np.where(np.abs(slopes) < STEEPEST_SLOPE, slopes, 0))


def descend(model: Model, points: Points, values: Array) -> Array:
    """One round. The unknowns are log(value / guess), and each is a residual too: that is the pull."""
    guesses = np.array([constant.guess for constant in model.constants])
    limits = np.log(np.array([constant.most for constant in model.constants]) / guesses)
    pulls = np.array([ENERGY_PULL if name.endswith("_energy") else PULL for name in model.names])
    count = len(points.samples)

    def residuals(logs: Array) -> Array:
        return np.concatenate([model.ratios(guesses * np.exp(logs), points.samples) - 1, logs])

    def jacobian(logs: Array) -> Array:
        ratios = model.ratios(guesses * np.exp(logs), points.samples)
        return np.vstack([ratios[:, None] * points.slopes, np.eye(len(logs))])

    def loss(squares: Array) -> Array:
        """The loss and two derivatives. A second derivative of 0 makes the steps reweighted least squares."""
        errors = np.sqrt(squares[:count] + SMOOTHING**2)
        losses = np.concatenate([2 * points.weights * errors, pulls * squares[count:]])
        return np.array([losses, np.concatenate([points.weights / errors, pulls]), np.zeros_like(squares)])

    start = np.minimum(np.log(values / guesses), limits)
    result = least_squares(residuals, start, jacobian, (-np.inf, limits), loss=loss, max_nfev=TRIALS_PER_ROUND)
    return guesses * np.exp(result.x)


def fit(model: Model, values: Array) -> Array:
    for _ in range(ROUNDS):
        values = descend(model, measure_points(model, values), values)
    return values


def fit_leaving_out_cards(model: Model, values: Array) -> dict[str, Array]:
    """For each card, the constants after one more round without its samples."""
    points = measure_points(model, values)
    gpus = model.gpus[points.samples]
    return {gpu: descend(model, Points(*(part[gpus != gpu] for part in points)), values) for gpu in np.unique(gpus)}
