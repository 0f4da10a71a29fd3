"""Which label and property identify each of the user's nodes, and the id that it gets from them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...data.names import listed
from ...data.network import Network
from ...data.origins import ORIGIN, Origin, OwnNode
from ...errors import InputError
from ...messages import note, plural
from ..tables.cells import text_of

USUAL_KEYS = ("id", "uuid", "key", "email", "phone", "name")
ByLabel = Mapping[str, Sequence[OwnNode]]


@dataclass(frozen=True)
class KeyOptions:
    given: Sequence[str]
    """Each is PROPERTY or LABEL.PROPERTY."""
    constrained: Mapping[str, Sequence[str]]
    """For each label, the properties that the database keeps unique."""
    core_label: str | None = None


def origins_of(nodes: Sequence[OwnNode], options: KeyOptions, stored: Mapping[str, str]) -> dict[OwnNode, Origin]:
    """Of a node's labels, one with a key of its own comes first, and then the commonest in which the key is unique."""
    if not all(node.labels for node in nodes):
        raise InputError("--cypher returns a node with no label, which could not be found again. Give it one.")
    labels = sorted({label for node in nodes for label in node.labels})
    groups = {label: [node for node in nodes if label in node.labels] for label in labels}
    named, general = _parsed(options.given, groups, stored)
    for label, key in stored.items():
        asked = [named[label]] if label in named else general
        if asked and key not in asked and label in groups:
            raise InputError(f"This dataset knows {label} by {key!r}. To change its --key, give --replace.")
        named[label] = key
    others = sorted(
        groups.keys() - named.keys(),
        key=lambda label: (label not in options.constrained, -len(groups[label]), label == options.core_label, label),
    )
    origins: dict[OwnNode, Origin] = {}
    faults: dict[str, str] = {}
    for label in [*filter(groups.__contains__, named), *others]:
        members = groups[label]
        choices = [named[label]] if label in named else general or [*options.constrained.get(label, ()), *USUAL_KEYS]
        key = next((name for name in choices if any(name in node.properties for node in members)), choices[0])
        if fault := _fault(label, key, members, guessed=not (general or label in named)):
            if label in named:
                raise InputError(fault)
            faults[label] = fault
            continue
        for node in members:
            origins.setdefault(node, Origin(label, key, node.properties[key]))
    for node in nodes:
        if node not in origins:
            raise InputError(next(fault for label, fault in faults.items() if label in node.labels))
    used = {origin.property for origin in origins.values()} | set(stored.values())
    if idle := [key for key in general if key not in used]:
        raise InputError(f"--key {idle[0]!r} has no effect: every node has another key.")
    return origins


def _parsed(given: Sequence[str], groups: ByLabel, stored: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The keys of single labels, and those for any label. A name may hold a dot, so the data decides."""
    properties = {name for members in groups.values() for node in members for name in node.properties}
    named: dict[str, str] = {}
    general = []
    for text in given:
        labels = [label for label in [*groups, *stored] if text.startswith(f"{label}.")]
        if labels and text not in properties:
            label = max(labels, key=len)
            if label in named:
                raise InputError(f"--key gives {label} two keys.")
            named[label] = text.removeprefix(f"{label}.")
        elif text in properties or "." not in text:
            general.append(text)
        else:
            raise InputError(f"--key {text!r} names no label of the query's nodes. They have {listed(groups)}.")
    return named, general


def _fault(label: str, key: str, members: Sequence[OwnNode], *, guessed: bool) -> str | None:
    """Why the property cannot identify these nodes, and what could."""
    problem = _problem(label, key, members)
    if problem is None:
        return None
    if guessed and not any(key in node.properties for node in members):
        problem = f"Which property identifies a node of {label}?"
    usable = [f"{label}.{name}" for name in sorted(members[0].properties) if not _problem(label, name, members)]
    if usable:
        return f"{problem} Give --key with one that does, such as {listed(map(repr, usable))}."
    return f"{problem} No property does for all of them: correct the nodes, or leave some out in the query."


def _problem(label: str, key: str, members: Sequence[OwnNode]) -> str | None:
    values = [node.properties.get(key) for node in members]
    if lacking := sum(value is None or value == "" for value in values):
        return f"{key!r} does not identify {label}: it is missing from {lacking:,} of {plural(len(values), 'node')}."
    seen = set()
    for value in values:
        if type(value) not in (str, int, float) or value != value:
            return f"{key!r} does not identify {label}: {text_of(value)[:40]} is neither text nor a number."
        if text_of(value) in seen:
            return f"{key!r} does not identify {label}: several nodes have {value!r}."
        seen.add(text_of(value))
    return None


def id_of(origin: Origin, prefixed: Collection[str]) -> str:
    return f"{origin.label}:{text_of(origin.value)}" if origin.label in prefixed else text_of(origin.value)


def labels_to_prefix(origins: Collection[Origin], stored: Network | None) -> list[str]:
    """The labels whose ids start with the label, since their keys clash with another's. Stored ids never change."""
    prefixed = set(stored.rules.prefixed) if stored else set()
    settled = set(stored.rules.keys) if stored else set()
    earlier = stored.attributes[ORIGIN].dropna() if stored and ORIGIN in stored.attributes else ()
    everyone = [*map(Origin.loads, earlier), *origins]
    if clashes := _clashes(everyone, prefixed):
        prefixed |= {origin.label for clash in clashes for origin in clash} - settled
    if left := _clashes(everyone, prefixed):
        one, other = left[0][:2]
        remedy = "Load the dataset again with --replace." if stored else "Give one of them another --key."
        raise InputError(f"The {one} and the {other} would have the same id. {remedy}")
    if clashes:
        one, other = clashes[0][:2]
        note(
            f"Nodes of different labels share {plural(len(clashes), 'key')}. They stay apart, with the label in "
            f"their ids: {id_of(one, prefixed)!r} and {id_of(other, prefixed)!r}."
        )
    return sorted(prefixed)


def _clashes(origins: Sequence[Origin], prefixed: Collection[str]) -> list[list[Origin]]:
    bearers: dict[str, dict[str, Origin]] = defaultdict(dict)
    for origin in origins:
        bearers[id_of(origin, prefixed)][origin.label] = origin
    return [list(labels.values()) for labels in bearers.values() if len(labels) > 1]
