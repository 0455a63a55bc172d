"""How often the 95% interval of the error rate holds the true rate, when the checks are biased.

python benchmarks/error_rate.py [--trials 4000]
"""

import argparse
from typing import NamedTuple

import numpy as np

from reportcard.review.error_rate import LabelledReply, corrected_rate, labelled_rate

GROUPS = ("fail", "undecided", "pass")


class World(NamedTuple):
    name: str
    error_rate: float
    on_wrong: tuple[float, float, float]
    """How often the checks say each of GROUPS about a wrong reply."""
    on_right: tuple[float, float, float]
    rounds: tuple[tuple[int, int], ...]
    """The replies and the labels of each round."""


WORLDS = [
    World("false alarms", 0.10, (0.9, 0, 0.1), (0.10, 0, 0.90), ((10_000, 200),)),
    World("many misses", 0.20, (0.6, 0, 0.4), (0.02, 0, 0.98), ((10_000, 200),)),
    World("accurate", 0.15, (0.9, 0, 0.1), (0.03, 0, 0.97), ((10_000, 300),)),
    World("often unsure", 0.15, (0.6, 0.3, 0.1), (0.05, 0.25, 0.70), ((10_000, 200),)),
    World("chance", 0.15, (0.3, 0, 0.7), (0.30, 0, 0.70), ((10_000, 200),)),
    World("one week", 0.20, (0.8, 0, 0.2), (0.10, 0, 0.90), ((2_000, 50),)),
    World("rare errors", 0.03, (0.8, 0, 0.2), (0.05, 0, 0.95), ((10_000, 400),)),
    World("uneven weeks", 0.15, (0.8, 0, 0.2), (0.08, 0, 0.92), ((2_000, 80), (9_000, 60), (4_000, 60))),
    World("rare, one week", 0.03, (0.8, 0, 0.2), (0.05, 0, 0.95), ((2_000, 50),)),
]


class SimulationResult(NamedTuple):
    checks_say: float
    labels_cover: float
    corrected_covers: float
    narrower: float


def simulate(world: World, trials: int, seed: int = 0) -> SimulationResult:
    random = np.random.default_rng(seed)
    kinds = [(wrong, group) for wrong in (True, False) for group in GROUPS]
    chances = np.outer([world.error_rate, 1 - world.error_rate], [1, 1, 1]) * [world.on_wrong, world.on_right]
    covered, widths = np.zeros(2), np.zeros(2)
    for _ in range(trials):
        labels, counts = [], np.zeros(len(kinds), int)
        for replies, labelled in world.rounds:
            counts += (traffic := random.multinomial(replies, chances.ravel()))
            for kind, drawn in zip(kinds, random.multivariate_hypergeometric(traffic, labelled), strict=True):
                labels += [LabelledReply(*kind, replies / labelled)] * drawn
        sizes = dict(zip(GROUPS, counts.reshape(2, -1).sum(axis=0).tolist(), strict=True))
        rates = labelled_rate(labels), corrected_rate(labels, sizes)
        covered += [rate.low <= world.error_rate <= rate.high for rate in rates]
        widths += [rate.margin for rate in rates]
    return SimulationResult(chances[:, 0].sum(), *(covered / trials), 1 - widths[1] / widths[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=4000)
    trials = parser.parse_args().trials
    print(f"{'checks':<16}{'labels':>7}{'true':>7}{'checks say':>12}{'labels cover':>14}", end="")
    print(f"{'corrected covers':>18}{'narrower':>10}")
    for world in WORLDS:
        says, plain, corrected, narrower = simulate(world, trials)
        print(
            f"{world.name:<16}{sum(labelled for _, labelled in world.rounds):>7}{world.error_rate:>7.0%}"
            f"{says:>12.1%}{plain:>14.1%}{corrected:>18.1%}{narrower:>10.0%}"
        )
