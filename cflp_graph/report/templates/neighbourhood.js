// A member in the middle, with contacts on the left and the likeliest new ones on the right.
const DRAWN_OF_EACH_KIND = 4;
const LONGEST_LABEL = 16;
const ROW_HEIGHT = 24;

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_LABEL ? letters.slice(0, LONGEST_LABEL - 1).join("") + "…" : name;
}

// Places along an arc, on the left if `side` is -1 and on the right if it is 1.
function arc(nodes, side, height) {
  return nodes.map((node, index) => {
    const level = (2 * index + 1) / nodes.length - 1;
    return { node, side, x: side * (80 - 45 * level ** 2), y: (level * height) / 2 };
  });
}

function lineBetween(from, to, kind) {
  return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: kind });
}

function marker(network, { node, side, x, y }) {
  const square = { x: x - 5, y: y - 5, width: 10, height: 10 };
  const shape = network.inside.has(node) ? svg("circle", { cx: x, cy: y, r: 5.5 }) : svg("rect", square);
  const beside = { x: x + 9 * side, y: y + 4, "text-anchor": side < 0 ? "end" : "start" };
  const label = svg("text", beside, shortened(network.name(node)));
  return svg("g", {}, svg("title", {}, network.nameAndId(node)), shape, label);
}

function neighbourhood(network, member) {
  const likely = network.kinds
    .filter((kind) => !kind.areTies)
    .flatMap((kind) => network.list(kind, member).slice(0, DRAWN_OF_EACH_KIND))
    .map((row) => row.partner);
  const leadsTo = (contact) => likely.filter((node) => network.contacts[contact].has(node)).length;
  const contacts = [...network.contacts[member]]
    .sort((one, other) => leadsTo(other) - leadsTo(one))
    .slice(0, network.drawnContacts);

  const height = ROW_HEIGHT * Math.max(contacts.length, likely.length, 2);
  const middle = { x: 0, y: 0 };
  const left = arc(contacts, -1, height);
  const right = arc(likely, 1, height);
  const common = left.flatMap((from) =>
    right.filter((to) => network.contacts[from.node].has(to.node)).map((to) => lineBetween(from, to, "common")),
  );
  const description = `The contacts and likely new contacts of ${network.name(member)}`;
  const picture = svg(
    "svg",
    { class: "neighbourhood", viewBox: `-205 ${-height / 2} 410 ${height}`, role: "img", "aria-label": description },
    ...common,
    ...left.map((place) => lineBetween(middle, place, "known")),
    ...right.map((place) => lineBetween(middle, place, "likely")),
    ...[...left, ...right].map((place) => marker(network, place)),
    svg("circle", { r: 10, stroke: "#000", "stroke-width": 2 }),
  );
  const caption =
    `${network.name(member)} is in the middle, with ${contacts.length} of ` +
    `${counted(network.degrees.get(member), "contact")} on the left. Dashed lines lead to the likeliest new ones, ` +
    "and pale lines show who already knows them. Members are green circles, and outsiders orange squares.";
  return html("figure", {}, picture, html("figcaption", {}, caption));
}
