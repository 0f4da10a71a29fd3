"""What a reader must know about how a forecast was posed."""

from dataclasses import dataclass

from ..data.health import Stretch


@dataclass(frozen=True, kw_only=True)
class Framing:
    default_horizon: bool = False
    """Whether the horizon is a round length that was chosen for the user."""
    record_end: float | None = None
    """Given where a window starts or ends there."""
    stray_contacts: int = 0
    """How many contacts trail on after that, and were set aside."""
    thin_end: Stretch | None = None
    """The end of the record, where a forecast took it to be only partly loaded."""
    features: tuple[str, ...] = ()
    """The node attributes that a score could use."""
