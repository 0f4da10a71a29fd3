"""What a dataset's figures rest on, in words."""

from ...analysis.experiment import Basis
from ...data.clock import Clock
from ...messages import plural


def describe_basis(name: str, basis: Basis, clock: Clock) -> str:
    return (
        f"{name}: {plural(basis.test_links, 'test link')} ({_how_chosen(basis, clock)}), "
        f"{basis.unseen_test_links:,} of them touching a node unseen in training, "
        f"against {plural(basis.negatives, 'unlinked pair')}. "
        f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training."
    )


def _how_chosen(basis: Basis, clock: Clock) -> str:
    if basis.cutoff is None:
        return "drawn at random" if basis.split == "random" else "as given"
    start = clock.show(basis.cutoff)
    if basis.split == "given":
        return f"as given, with training up to {start}"
    return f"from {start} on"
