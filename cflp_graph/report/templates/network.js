// The part of a dataset that report/members.py packed. Nodes are numbers.
class Network {
  constructor(data) {
    this.ids = data.ids;
    this.names = data.names;
    this.numbers = new Map(data.ids.map((id, node) => [id, node]));
    // Groups have numbers below zero, and teams come before the others.
    this.groups = new Map(data.groups);
    this.groupNames = new Map(data.groups.map(([name, number]) => [number, name]));
    this.groupOf = data.groupOf;
    this.kinds = data.kinds;
    this.drawnContacts = data.drawnContacts;
    this.inside = new Set(data.inside);
    // The members that can be found, each with how many ties they have, the most first.
    this.degrees = new Map(data.members);
    this.contacts = data.ids.map(() => new Set());
    for (const [node, others] of Object.entries(data.links)) {
      for (const other of others) {
        this.contacts[node].add(other);
        this.contacts[other].add(Number(node));
      }
    }
  }

  name(node) {
    return this.names[node] ?? this.ids[node];
  }

  nameAndId(node) {
    const name = this.name(node);
    const id = this.ids[node];
    return name === id || name.endsWith(`(${id})`) ? name : `${name} (${id})`;
  }

  // The most particular to the pair come first or, for an outsider, those who know them best.
  commonNeighbours(member, other) {
    const common = [...this.contacts[other]].filter((node) => this.contacts[member].has(node));
    return this.inside.has(other) ? common.sort((a, b) => a - b) : common;
  }

  // The owner is a member, or a group's number.
  list(kind, owner) {
    const rows = kind.lists[owner] ?? [];
    return rows.map(([member, partner, probability, usual, expected, last, order]) => ({ member, partner, probability, usual, expected, last, order }));
  }

  // What has a view of its own: the member with this id, or else their group. Otherwise undefined.
  viewOf(id) {
    const node = this.numbers.get(id);
    if (this.degrees.has(node)) return { member: id };
    const group = this.groupNames.get(this.groupOf[node]);
    return group === undefined ? undefined : { group };
  }
}
