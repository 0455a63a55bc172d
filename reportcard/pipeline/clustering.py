"""Puts new questions into lasting clusters, by average linkage of their unit vectors.

The mean cosine between the members of two clusters is the dot product of their means, so a cluster needs
to keep only its mean and its size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from reportcard.backends.inference import Vector
from reportcard.store.topics import OTHER

ALIKE = 0.4
"""The mean cosine from which questions are on one topic. Lower, and refunds and delivery become one."""
_ESTABLISHED = 5
_MOST_CLUSTERS = 1000


@dataclass
class Cluster:
    size: int
    mean: Vector

    def merge(self, other: "Cluster") -> None:
        self.mean = (self.size * self.mean + other.size * other.mean) / (self.size + other.size)
        self.size += other.size


@dataclass
class Clusters:
    by_name: dict[str, Cluster] = field(default_factory=dict)
    """Oldest first."""
    alike: float = ALIKE
    ended: dict[str, str] = field(default_factory=dict)
    """For each cluster that is gone, the one that took its members."""

    def add(self, names: Sequence[str], vectors: Vector) -> list[str]:
        """The cluster of each vector. A new cluster takes the name of its first member."""
        known, means = list(self.by_name), self._means()
        found = [self._nearest(vector, known, means) for vector in vectors]
        left = [place for place, name in enumerate(found) if name is None]
        first: dict[int, str] = {}
        for place, label in zip(left, self._labels(vectors[left]), strict=True):
            found[place] = first.setdefault(label, names[place])
        for name, vector in zip(found, vectors, strict=True):
            self.by_name.setdefault(str(name), Cluster(0, vector)).merge(Cluster(1, vector))
        self._merge_small()
        for name in sorted(self.by_name, key=lambda name: self.by_name[name].size)[:-_MOST_CLUSTERS]:
            self._end(name, OTHER)
        return [self.ended.get(str(name), str(name)) for name in found]

    def _means(self) -> Vector:
        return np.array([cluster.mean for cluster in self.by_name.values()])

    def _nearest(self, vector: Vector, names: list[str], means: Vector) -> str | None:
        if not names:
            return None
        nearness = means @ vector
        return names[int(nearness.argmax())] if nearness.max() >= self.alike else None

    def _labels(self, vectors: Vector) -> list[int]:
        if len(vectors) < 2:
            return [0] * len(vectors)
        tree = linkage(vectors, "average", "cosine")
        return list(fcluster(tree.clip(min=0), 1 - self.alike, "distance"))

    def _merge_small(self) -> None:
        """A small cluster may turn out to be part of another. An established one keeps its identity."""
        names, means = list(self.by_name), self._means()
        for place in reversed(range(len(names))):
            cluster = self.by_name[names[place]]
            if cluster.size < _ESTABLISHED:
                means[place] = 0
                if other := self._nearest(cluster.mean, names, means):
                    self.by_name[other].merge(cluster)
                    self._end(names[place], other)
                else:
                    means[place] = cluster.mean

    def _end(self, name: str, successor: str) -> None:
        del self.by_name[name]
        self.ended = {old: successor if new == name else new for old, new in self.ended.items()}
        self.ended[name] = successor
