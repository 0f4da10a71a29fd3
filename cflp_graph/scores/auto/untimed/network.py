"""A logistic regression with a small hidden layer beside it, for examples that were drawn at different rates.

scikit-learn's network takes no offsets, and so would have to learn each rate as a jump. This one stays smooth, which
keeps it from telling a node by its exact traits, and a left-out link by the small change in them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ....data.arrays import Floats, Mask
from ..attributes import is_ratio_of_links
from ..shared.scaling import inverse_spreads
from ..table import FeatureTable

HIDDEN_UNITS = 32
PENALTY = 10.0
"""On half the squared weights, against the log-loss summed over the examples."""
FEW_LINKS = 30
"""With so few to learn from, the penalty is doubled."""
LEADING_SLOPE = 0.5
"""In log-odds for each standard deviation."""
EXAMPLES_IN_A_STEP = 512
PASSES = 15
FEWEST_STEPS = 400
MOST_STEPS = 1_000
FIRST_STEP_SIZE = 0.02
MEMORY_OF_MEAN = 0.9
MEMORY_OF_SQUARE = 0.99
"""Of the gradient, in Adam (Kingma and Ba 2015)."""
LEAST_SPREAD = 1e-3
LEAST_SPREAD_OF_A_RATIO = 0.25
"""Where an attribute says little, its ratios differ by hardly more than the link that is left out of their counts.
Magnified, that would give the link away."""
PAIRS_IN_A_BATCH = 2_048


class _Layers(NamedTuple):
    """Views of one vector of parameters."""

    inner: Floats
    """Inputs by units. The last input is the constant 1, and the last unit is linear."""
    outer: Floats

    @staticmethod
    def within(parameters: Floats) -> "_Layers":
        return _Layers(parameters[:-HIDDEN_UNITS].reshape(-1, HIDDEN_UNITS + 1), parameters[-HIDDEN_UNITS:])

    def forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        """From inputs by pairs, to the hidden units by pairs and the log-odds."""
        units = self.inner.T @ inputs
        hidden = np.maximum(units[:-1], 0, out=units[:-1])
        return hidden, self.outer @ hidden + units[-1]


@dataclass(frozen=True)
class Network:
    layers: _Layers
    """For the features as they are, not standardised."""

    @staticmethod
    def fit(
        features: FeatureTable, linked: Mask, offsets: Floats, leading_feature: str, rng: np.random.Generator
    ) -> "Network":
        """`offsets` are what the sampling adds to each example's log-odds.

        The penalty draws the model towards the `leading_feature` alone, which so decides where examples are few.
        """
        mean = features.columns.mean(axis=1, dtype=float)
        scale = inverse_spreads(features.columns.std(axis=1), LEAST_SPREAD)
        ratios = [is_ratio_of_links(name) for name in features.names]
        scale[ratios] = np.minimum(scale[ratios], 1 / LEAST_SPREAD_OF_A_RATIO)
        inputs = np.ones((len(features), len(mean) + 1), np.float32)
        inputs[:, :-1] = (features.matrix - mean.astype(np.float32)) * scale

        leading = features.names.index(leading_feature)
        offsets = offsets.astype(np.float32) + LEADING_SLOPE * inputs[:, leading]
        layers = _Layers.within(_trained(inputs, linked, offsets, rng).astype(float))
        layers.inner[leading, -1] += LEADING_SLOPE
        layers.inner[:-1] *= scale[:, None]
        layers.inner[-1] -= mean @ layers.inner[:-1]
        return Network(layers)

    def log_odds(self, features: FeatureTable) -> Floats:
        log_odds = np.empty(len(features), np.float32)
        # In double precision a pair's answer is the same, once rounded, in whatever batch it is computed.
        inputs = np.ones((len(self.layers.inner), PAIRS_IN_A_BATCH))
        for start in range(0, len(features), PAIRS_IN_A_BATCH):
            columns = features.columns[:, start : start + PAIRS_IN_A_BATCH]
            batch = inputs[:, : columns.shape[1]]
            batch[:-1] = columns
            log_odds[start : start + PAIRS_IN_A_BATCH] = self.layers.forward(batch)[1]
        return log_odds.astype(float)


def _trained(inputs: Floats, linked: Mask, offsets: Floats, rng: np.random.Generator) -> Floats:
    examples, width = inputs.shape
    parameters, decay, gradient, mean, square = np.zeros((5, width * (HIDDEN_UNITS + 1) + HIDDEN_UNITS), np.float32)
    layers = _Layers.within(parameters)
    layers.inner[:-1, :-1] = rng.normal(size=(width - 1, HIDDEN_UNITS)) / np.sqrt(2 * width)
    layers.inner[-1, -1] = logit(linked.mean()) - offsets.mean()
    layers.outer[:] = rng.normal(size=HIDDEN_UNITS) / np.sqrt(4 * HIDDEN_UNITS)
    decay[:] = PENALTY * (1 + (FEW_LINKS / linked.sum()) ** 2) / examples
    _Layers.within(decay).inner[-1] = 0

    steps = int(np.clip(PASSES * examples / EXAMPLES_IN_A_STEP, FEWEST_STEPS, MOST_STEPS))
    passes = steps * EXAMPLES_IN_A_STEP // examples + 1
    order = np.concatenate([rng.permutation(examples) for _ in range(passes)])
    slopes = _Layers.within(gradient)
    for step, batch in enumerate(order[: steps * EXAMPLES_IN_A_STEP].reshape(steps, -1)):
        _find_slopes(layers, inputs.take(batch, axis=0), linked[batch], offsets[batch], slopes)
        gradient += decay * parameters
        mean += (1 - MEMORY_OF_MEAN) * (gradient - mean)
        square += (1 - MEMORY_OF_SQUARE) * (gradient**2 - square)
        unbiasing = (1 - MEMORY_OF_SQUARE ** (step + 1)) ** 0.5 / (1 - MEMORY_OF_MEAN ** (step + 1))
        parameters -= FIRST_STEP_SIZE * (1 - step / steps) * unbiasing * mean / (np.sqrt(square) + 1e-8)
    fitted: Floats = parameters
    return fitted


def _find_slopes(layers: _Layers, inputs: Floats, linked: Mask, offsets: Floats, slopes: _Layers) -> None:
    """Fill `slopes` with those of the mean log-loss."""
    hidden, log_odds = layers.forward(inputs.T)
    errors = (expit(log_odds + offsets) - linked) / len(linked)
    slopes.outer[:] = hidden @ errors
    slopes.inner[:, :-1] = (((hidden > 0) * errors) @ inputs).T * layers.outer
    slopes.inner[:, -1] = errors @ inputs
