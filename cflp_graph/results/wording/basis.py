"""What a dataset's figures rest on, in words."""

from ...analysis.experiment import Basis
from ...data.clock import Clock
from ...messages import plural
from ...splits.stream import NEXT
from ...splits.task import PairKind
from .forecast import outcome, period


def describe_basis(name: str, basis: Basis, clock: Clock) -> str:
    if basis.pairs == NEXT:
        contacts = f"{plural(basis.test_links, 'contact')} by members ({_how_chosen(basis, clock)})"
        ranking = f"Each target is ranked among all {basis.negatives:,}, from strictly earlier contacts."
        return f"{name}: {contacts}, {basis.unseen_test_links:,} of them the sender's first to that target. {ranking}"
    sizes = f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training."
    unseen = f"{basis.unseen_test_links:,} of them touching a node unseen in training"
    if basis.windows:
        sizes = f"Core of {basis.core:,}; fringe of {basis.fringe:,} in training for the last."
    if basis.cutoff is not None and basis.end is not None:
        happened = outcome(basis.pairs, basis.test_links, basis.test_links + basis.negatives)
        hits = "Those are the hits" if PairKind(basis.pairs).are_ties else f"Those are the test links, {unseen}"
        if basis.windows:
            return f"{name}: in {_windows(basis, clock)}, added up, {happened}. {hits}. {sizes}"
        return f"{name}: in {period(basis.cutoff, basis.end, clock)}, {happened}. {hits}. {sizes}"
    negatives = plural(basis.negatives, "unlinked pair")
    if basis.pairs == PairKind.FRINGE:
        negatives += " of a member and a known outsider"
    links = f"{plural(basis.test_links, 'test link')} ({_how_chosen(basis, clock)})"
    return f"{name}: {links}, {unseen}, against {negatives}. {sizes}"


def _windows(basis: Basis, clock: Clock) -> str:
    length = min(window.length for window in basis.windows)
    start = clock.show_briefly(basis.windows[0].start, length)
    end = clock.show_briefly(basis.windows[-1].end, length)
    if basis.end is None:
        return f"{len(basis.windows)} windows from {start} to {end}"
    mean_length = sum(window.length for window in basis.windows) / len(basis.windows)
    return f"{len(basis.windows)} windows of {clock.show_length(mean_length)} from {start} to {end}"


def _how_chosen(basis: Basis, clock: Clock) -> str:
    if basis.cutoff is None:
        return "drawn at random" if basis.split == "random" else "as given"
    if basis.windows:
        return f"in {_windows(basis, clock)}"
    start = clock.show(basis.cutoff)
    if basis.split == "given":
        return f"as given, with training up to {start}"
    return f"from {start} on"
