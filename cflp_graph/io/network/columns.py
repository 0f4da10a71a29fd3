"""Decide which columns of a table are a link's ends and its time, and which way each row went."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.arrays import Array
from ...data.links import BACKWARD, FORWARD, UNKNOWN, turned
from ...data.names import listed, simplified
from ...errors import InputError
from ..tables import vocabulary
from ..tables.cells import as_text, matches
from ..tables.table import Column, Table
from .times import CLOCK, COMPACT_DATE, WIDEST_CLOCK_RATIO, looks_like_dates, read_times

# Clock readings since 1970 or any earlier epoch are above this from 1973 on. Weights seldom all are.
SMALLEST_CLOCK_READING = 10**8
MOST_UNNAMED_COLUMNS = 4
MIDNIGHT = "T00:00:00"
_INCOMING = r"(?i:(?:incoming|inbound|missed|rejected|received|in)(?:[ _](?:call|sms|type))?)"
_OUTGOING = r"(?i:(?:outgoing|outbound|dial+ed|sent|out)(?:[ _](?:call|sms|type))?)"
_END_OF_CALL = re.compile("end|stop|finish|answer|connect|release")
_LENGTH_OF_CALL = re.compile("dur|length|talk|ring|wait|hold|bill|elapsed")


@dataclass(frozen=True)
class Columns:
    source: int
    targets: list[int]
    time: list[int]
    """Nothing, one column, or a date and a time of day."""

    def time_cells(self, table: Table) -> pd.Series:
        if len(self.time) == 1:
            return table.columns[self.time[0]]
        date, clock = (table.text(index) for index in self.time)
        return date.str.removesuffix(MIDNIGHT) + " " + clock.fillna("")

    def describe(self, table: Table) -> str:
        used = {"source": [self.source], "target": self.targets, "time": self.time}
        text = ", ".join(f"{role} = {' + '.join(map(table.label, at)) or 'none'}" for role, at in used.items())
        others = [index for index in range(len(table.columns)) if not any(index in at for at in used.values())]
        return text + (f"; not used: {listed(map(table.label, others))}" if others else "")


def choose_columns(table: Table, source: Column | None, target: Column | None, time: Column | None) -> Columns:
    if len(table.columns) < 2:
        raise InputError(f"{table.name} has one column, and a link needs two: a source and a target.")
    untimed = isinstance(time, str) and time.lower() == "none"
    given_time = None if time is None or untimed else table.find(time)
    first, second = _ends(table, source, target, given_time)
    _refuse_rounded_ids(table, (first, second))
    targets = [second]
    if target is None:
        targets += vocabulary.positions(table.header, vocabulary.COPIES)
    others = [index for index in range(len(table.columns)) if index not in (first, *targets)]
    if given_time in (first, second):
        raise InputError(f"{table.label(table.find(str(time)))} cannot be both an end of the link and its time.")
    samples = {index: _sample_of(table, index) for index in others}
    clocks = [index for index, sample in samples.items() if _is_clock(sample)]
    samples = {index: sample for index, sample in samples.items() if len(sample) and index not in clocks}
    chosen = _time(table, samples) if time is None else given_time
    if chosen is None:
        return Columns(first, targets, [])
    beside = _times_of_day(table, clocks, chosen)
    return Columns(first, targets, [chosen, beside[0]] if beside and _has_only_days(table, chosen) else [chosen])


def _refuse_rounded_ids(table: Table, ends: tuple[int, int]) -> None:
    """A spreadsheet saves a long phone number as 4.47701E+11, which makes one node of many people."""
    if not table.written or table.may_be_export:
        return
    for index in ends:
        sample = _sample_of(table, index)
        if len(rounded := sample[matches(sample, r"\d[.,]\d+E\+\d\d")]):
            raise InputError(
                f"{table.name}, {table.place(rounded.index[0])}: the id {rounded.iloc[0]} looks like a number that a "
                f"spreadsheet has rounded. Save the file again with {table.label(index)} formatted as text."
            )


def _times_of_day(table: Table, clocks: list[int], date: int) -> list[int]:
    """Those columns of clock readings that could complete the date, the likeliest first."""
    if not table.header:
        return [index for index in clocks if index == date + 1]
    usual = [index for index in vocabulary.positions(table.header, vocabulary.TIME) if index in clocks]
    names = {index: simplified(table.header[index]) for index in clocks}
    return usual or [
        index
        for index, name in names.items()
        if re.search("time|start|begin", name)
        and not _END_OF_CALL.match(name.removeprefix("call"))
        and not _LENGTH_OF_CALL.search(name)
    ]


def _has_only_days(table: Table, index: int) -> bool:
    sample = _sample_of(table, index).str.removesuffix(MIDNIGHT)
    dated = looks_like_dates(sample) or matches(sample, COMPACT_DATE).all()
    return bool(dated and not matches(sample, r".*\d:\d\d.*").any())


def _sample_of(table: Table, index: int) -> pd.Series:
    column = table.columns[index]
    return as_text(column.iloc[:: max(len(column) // 1000, 1)]).dropna()


def _is_clock(sample: pd.Series) -> bool:
    return len(sample) > 0 and matches(sample, CLOCK).mean() > 0.5


def _may_be_end(table: Table, index: int) -> bool:
    sample = _sample_of(table, index)
    if not len(sample) or (table.header and not table.header[index]):
        return False
    is_arrow = matches(sample, "<?-+>?").all()
    return len(table.columns) == 2 or not (is_arrow or looks_like_dates(sample) or _is_clock(sample))


def _ends(table: Table, source: Column | None, target: Column | None, time: int | None) -> tuple[int, int]:
    ends: list[int | None] = []
    sources, targets = _named_ends(table.header or [])
    for given, usual, option in ((source, sources, "--source"), (target, targets, "--target")):
        found = usual if given is None else [table.find(given)]
        if len(found) > 1:
            raise InputError(f"{table.name} has {listed(map(table.label, found))}. Choose one with {option}.")
        ends.append(found[0] if found else None)
    if None in ends:
        taken = {*ends, time, *vocabulary.positions(table.header, vocabulary.TIME | vocabulary.WEIGHT)}
        free = [index for index in range(len(table.columns)) if index not in taken and _may_be_end(table, index)]
        if ends == [None, None]:
            _refuse_phone_log(table, free)
        # Under a header the ends may be anywhere. Without one they come first, by custom.
        most = ends.count(None) if table.header else MOST_UNNAMED_COLUMNS
        misplaced = ends == [None, None] and len(free) > 2 and _ends_seem_elsewhere(table, free)
        if ends == [None, None] and len(free) > 2 and (kinds := _actor_and_thing(table, free)):
            return kinds
        if misplaced or not ends.count(None) <= len(free) <= most:
            raise InputError(
                f"Which columns of {table.name} are the two ends of a link? Name them with --source and "
                f"--target: it has {listed(map(table.label, range(len(table.columns))))}."
            )
        guessed = free[: ends.count(None)]
        ends = [free.pop(0) if end is None else end for end in ends]
        _refuse_chat_log(table, guessed, [end for end in ends if end is not None])
    first, second = ends
    if first is None or second is None or first == second:
        raise InputError("--source and --target name the same column.")
    return first, second


def _named_ends(header: list[str]) -> tuple[list[int], list[int]]:
    """The columns that the header offers as the source, and as the target."""
    names = list(map(simplified, header))
    if known := vocabulary.ends_of_known_log(names):
        return [known[0]], [known[1]]
    sources = _best_named(header, vocabulary.SOURCE, vocabulary.RARER_SOURCE)
    targets = _best_named(header, vocabulary.TARGET, vocabulary.RARER_TARGET)
    for first, second in vocabulary.END_PAIRS:
        if not targets and first in names and second in names and sources in ([], [names.index(first)]):
            return [names.index(first)], [names.index(second)]
    return sources, targets


def _best_named(header: list[str], usual: frozenset[str], rarer: frozenset[str]) -> list[int]:
    """An address or a number tells people apart better than the name beside it, as in Outlook's export."""
    found = vocabulary.positions(header, usual) or vocabulary.positions(header, rarer)
    return [index for index in found if not simplified(header[index]).endswith("name")] or found


def _actor_and_thing(table: Table, free: list[int]) -> tuple[int, int] | None:
    """The ends under a header such as `user_id,item_id,label`."""
    kinds = {index: vocabulary.kind_of_node(table.header[index]) for index in free} if table.header else {}
    actors = [index for index, kind in kinds.items() if kind in vocabulary.ACTORS]
    things = [index for index, kind in kinds.items() if kind in vocabulary.THINGS]
    return (actors[0], things[0]) if len(actors) == len(things) == 1 else None


def _holds_call_directions(table: Table, index: int) -> bool:
    sample = _sample_of(table, index)
    return bool(matches(sample, f"{_INCOMING}|{_OUTGOING}").sum() > 0.8 * len(sample))


def _refuse_phone_log(table: Table, free: list[int]) -> None:
    """One phone's log names only the other party. Its directions must not become nodes."""
    names_party = len(vocabulary.positions(table.header, vocabulary.OTHER_PARTY)) == 1
    if not table.header or not (names_party or len(free) == 2):
        return
    for index in free:
        is_named = names_party and simplified(table.header[index]) in ("type", "calltype", "direction")
        if is_named or _holds_call_directions(table, index):
            raise InputError(
                f"{table.name} looks like one phone's log: {table.label(index)} says what kind of call a row is, "
                "and is no second end. Add a column with the phone's own number, and name the ends with "
                "--source and --target."
            )


def _refuse_chat_log(table: Table, guessed: list[int], ends: list[int]) -> None:
    """A chat names only each message's author. What people wrote must not be stored as nodes."""
    prose = [index for index in ends if _is_prose(table, index)]
    for index in guessed:
        is_named = index in vocabulary.positions(table.header, vocabulary.MESSAGE_TEXT)
        if prose == [index] or (is_named and matches(_sample_of(table, index), r".*(?:\s|[^\x00-\x7f]).*").any()):
            raise InputError(
                f"{table.name} looks like a chat log: {table.label(index)} holds what was written, and not to whom. "
                "Name the two ends of a link with --source and --target."
            )


def _is_prose(table: Table, index: int) -> bool:
    """Phrases of any length that seldom repeat and, unlike names, end in a word without a capital."""
    if table.header and vocabulary.kind_of_node(table.header[index]) in vocabulary.KINDS:
        return False
    sample = _sample_of(table, index)
    if 2 * matches(sample, r".*\s\p{Ll}\S*").sum() <= len(sample):
        return False
    return bool(2 * sample.nunique() > len(sample) and sample.str.count(" ").nunique() > 2)


def _ends_seem_elsewhere(table: Table, free: list[int]) -> bool:
    """Whether the third column shares far more values with one of the first two than those do together."""
    first, second, third = (set(as_text(table.columns[index].head(5000)).dropna()) for index in free[:3])

    def overlap(one: set[str], other: set[str]) -> float:
        return len(one & other) / max(len(one | other), 1)

    # Rising numbers that are never a target, before two columns that share ids, are times: SocioPatterns' `t i j`.
    shares_ids = bool(second & third) and 3 * len(third) > len(second)
    if shares_ids and first.isdisjoint(second):
        steps = np.diff(_numbers(_sample_of(table, free[0])))
        if (steps >= 0).all() and np.count_nonzero(steps) > 1:
            return True
    bar = max(2 * overlap(first, second), 0.25)
    return any(len(end & third) > 2 and overlap(end, third) > bar for end in (first, second))


def _time(table: Table, samples: dict[int, pd.Series]) -> int | None:
    """The time's column, among those of which there is a sample."""
    named = [index for index in vocabulary.positions(table.header, vocabulary.TIME) if index in samples]
    dated = [index for index, sample in samples.items() if looks_like_dates(sample)]
    weights = vocabulary.positions(table.header, vocabulary.WEIGHT)
    numbers = {index: _numbers(sample) for index, sample in samples.items() if index not in (*dated, *weights)}
    numbers = {index: values for index, values in numbers.items() if len(values)}
    spans = {index: np.quantile(values, [0.05, 0.95]) for index, values in numbers.items()}
    large = {index: high / low for index, (low, high) in spans.items() if low >= SMALLEST_CLOCK_READING}
    clock_like = [] if table.header else [index for index, ratio in large.items() if ratio < WIDEST_CLOCK_RATIO]
    likely = named or dated + clock_like
    if len(likely) > 1 and table.header:  # a call's start is its time, beside those of its answer and its end
        names = {index: simplified(table.header[index]).removeprefix("call") for index in likely}
        others = [index for index in likely if not _END_OF_CALL.match(names[index])]
        likely = others if len(others) == 1 and "start" in names[others[0]] else likely
    if len(likely) > 1:
        raise InputError(f"{table.name} has times in {listed(map(table.label, likely))}. Choose one with --time.")
    if likely:
        return likely[0]
    varying = [index for index, values in numbers.items() if np.ptp(values) > 0]
    doubtful = []
    if table.header:
        # A spreadsheet's serial numbers are small, but their column is still called a date.
        doubtful = list(large) or [
            index for index in numbers if re.search(r"(?i:[\W_]date)$|[a-z]Date$", table.header[index])
        ]
    elif len(table.columns) <= MOST_UNNAMED_COLUMNS:
        doubtful = varying
    if doubtful:
        raise InputError(
            f"In {table.name}, {table.label(doubtful[-1])} could be a time or a weight. "
            f"Give --time {doubtful[-1] + 1} if it is a time, or --time none."
        )
    return None


def _numbers(sample: pd.Series) -> Array:
    """The sample's numbers, or none if it is mostly something else."""
    try:
        times = read_times(sample, "")
    except InputError:  # numbers, whichever way their commas are read
        return np.arange(2.0)
    mostly_numbers = times.known.sum() > len(times.known) / 2
    return np.array(times.values[times.known & mostly_numbers], float)


def read_ways(table: Table, columns: Columns, directed: bool | None) -> tuple[Array, str]:
    """Each row's way from its source to its target, and a sentence for the account. `directed` is the user's word."""
    if directed is False:
        return np.zeros(len(table), np.uint8), "Direction is ignored (--undirected)."
    ways, witness = table.ways, "the source"
    is_known = False if table.directed is None else table.directed
    if table.directed is None:
        if named := named_way(table, columns.source, columns.targets[0]):
            ways, is_known, witness = named, True, "the header"
        elif (log := _column_of_call_directions(table, columns)) is not None:
            ways, is_known, witness = _ways_of_calls(table, columns, log), True, table.label(log)
    for index in vocabulary.positions(table.header, frozenset({"type"})):  # as Gephi has it
        if matches(_sample_of(table, index), "(?i:directed)").any():
            is_known, witness = matches(table.text(index), "(?i:directed)"), table.label(index)
    if directed:
        is_known, witness = True, "--directed"
    for index in vocabulary.positions(table.header, frozenset({vocabulary.DIRECTED})):
        says_yes, says_no = (matches(table.text(index), word) for word in ("(?i:true)", "(?i:false)"))
        if (says_yes | says_no).any():
            is_known, witness = np.where(says_yes | says_no, says_yes, is_known).astype(bool), table.label(index)
    ways = np.broadcast_to(np.where(is_known, ways, UNKNOWN), len(table))
    if not (known := np.count_nonzero(ways)):
        return ways.astype(np.uint8), "Direction is unknown."
    extent = "" if known == len(table) else f" for {known:,} of the rows"
    return ways.astype(np.uint8), f"Direction is kept{extent}, as {witness} says."


def named_way(table: Table, source: int, target: int) -> int:
    """The way that the names of two columns give, as `from` and `to` do."""
    senders, recipients = (vocabulary.positions(table.header, names) for names in (vocabulary.SENDS, vocabulary.GETS))
    first, second = ((end in senders) - (end in recipients) for end in (source, target))
    if first == second:
        return UNKNOWN
    return FORWARD if first > second else BACKWARD


def _column_of_call_directions(table: Table, columns: Columns) -> int | None:
    """Between a source and a destination, `incoming` is the switchboard's view and turns nothing."""
    ends = (columns.source, *columns.targets)
    if table.header and vocabulary.names_both_ends([table.header[end] for end in ends]):
        return None
    others = (index for index in range(len(table.columns)) if index not in (*ends, *columns.time))
    return next((index for index in others if _holds_call_directions(table, index)), None)


def _ways_of_calls(table: Table, columns: Columns, index: int) -> Array:
    """The phone that kept the log is the source, unless only the target never changes."""
    cells = table.text(index)
    ways = np.select([matches(cells, _OUTGOING), matches(cells, _INCOMING)], [FORWARD, BACKWARD], UNKNOWN)
    sources, targets = (table.text(end).nunique() for end in (columns.source, columns.targets[0]))
    return turned(ways, np.full(len(ways), targets == 1 < sources))
