"""How a model of two classes is restated as a scorecard."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class PointScale:
    """A PointScale gives `base_points` where the odds against the second class are `base_odds`.

    `pdo` more points double those odds. `reasons` has the user's wording for an adverse reason, by
    feature.
    """

    base_points: float = 600
    base_odds: float = 50
    pdo: float = 20
    reasons: Mapping[str, str] = field(default_factory=dict)
