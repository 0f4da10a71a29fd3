// A member in the middle, with contacts on the left and the likeliest new ones on the right.
const DRAWN_OF_EACH_KIND = 4;
const WIDEST_PICTURE = 720;
const LABEL_FONT = "12px system-ui, sans-serif";
const LABEL_GAP = 9;
const ROW_HEIGHT = 24;

function shortened(name, room) {
  const ruler = html("canvas").getContext("2d");
  ruler.font = LABEL_FONT;
  if (ruler.measureText(name).width <= room) return name;
  let start = "";
  for (const letter of name) {
    if (ruler.measureText(`${start}${letter}…`).width > room) break;
    start += letter;
  }
  return `${start}…`;
}

// Places along an arc, on the left if `side` is -1 and on the right if it is 1.
function arc(nodes, side, width, height) {
  return nodes.map((node, index) => {
    const level = (2 * index + 1) / nodes.length - 1;
    return { node, side, x: side * width * (0.17 - 0.09 * level ** 2), y: (level * height) / 2 };
  });
}

function lineBetween(from, to, kind) {
  return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: kind });
}

function marker(network, { node, side, x, y }, width) {
  const square = { x: x - 5, y: y - 5, width: 10, height: 10 };
  const shape = network.inside.has(node) ? svg("circle", { cx: x, cy: y, r: 5.5 }) : svg("rect", square);
  const beside = { x: x + LABEL_GAP * side, y: y + 4, "text-anchor": side < 0 ? "end" : "start" };
  const label = svg("text", beside, shortened(network.name(node), width / 2 - Math.abs(beside.x)));
  return svg("g", {}, svg("title", {}, network.nameAndId(node)), shape, label);
}

function neighbourhood(network, member, room) {
  const likely = network.kinds
    .filter((kind) => !kind.areTies)
    .flatMap((kind) => network.list(kind, member).slice(0, DRAWN_OF_EACH_KIND))
    .map((row) => row.partner);
  const leadsTo = (contact) => likely.filter((node) => network.contacts[contact].has(node)).length;
  const contacts = [...network.contacts[member]]
    .sort((one, other) => leadsTo(other) - leadsTo(one))
    .slice(0, network.drawnContacts);

  const width = Math.min(room, WIDEST_PICTURE);
  const height = ROW_HEIGHT * Math.max(contacts.length, likely.length, 2);
  const middle = { x: 0, y: 0 };
  const left = arc(contacts, -1, width, height);
  const right = arc(likely, 1, width, height);
  const common = left.flatMap((from) =>
    right.filter((to) => network.contacts[from.node].has(to.node)).map((to) => lineBetween(from, to, "common")),
  );
  const description = `The ties and likely new ties of ${network.name(member)}`;
  const viewBox = `${-width / 2} ${-height / 2} ${width} ${height}`;
  const picture = svg(
    "svg",
    { class: "neighbourhood", width, viewBox, style: `font: ${LABEL_FONT}`, role: "img", "aria-label": description },
    ...common,
    ...left.map((place) => lineBetween(middle, place, "known")),
    ...right.map((place) => lineBetween(middle, place, "likely")),
    ...[...left, ...right].map((place) => marker(network, place, width)),
    svg("circle", { r: 10, stroke: "#000", "stroke-width": 2 }),
  );
  const ties = counted(network.degrees.get(member), "tie");
  let caption = ` is in the middle, with ${contacts.length} of ${ties} on the left.`;
  if (likely.length) caption += " Dashed lines lead to the likeliest new ones.";
  if (common.length) caption += " Pale lines join those to common neighbours.";
  if ([...contacts, ...likely].some((node) => !network.inside.has(node))) {
    caption += " Members are green circles, and outsiders orange squares.";
  }
  return html("figure", {}, picture, html("figcaption", {}, isolated(network.name(member)), caption));
}
