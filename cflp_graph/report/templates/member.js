// One member's picture and lists. `open` shows another member.
const REASONS_AT_FIRST = 3;

function partnerCell(network, node, open) {
  const name = network.name(node);
  const content = network.degrees.has(node) ? button(name, () => open(node)) : name;
  return html("td", { class: "long", "data-text": network.nameAndId(node), title: network.ids[node] }, content);
}

function reasonsCell(names) {
  if (!names.length) return html("td", { class: "long" }, MISSING);
  const all = names.join("; ");
  const rest = names.slice(REASONS_AT_FIRST);
  if (rest.length < 2) return html("td", { class: "long" }, all);
  const more = html("details", {}, html("summary", {}, `and ${rest.length} more`), rest.join("; "));
  return html("td", { class: "long", "data-text": all }, names.slice(0, REASONS_AT_FIRST).join("; "), more);
}

function listTable(network, kind, member, open) {
  const list = network.list(kind, member);
  if (!list.length) return html("p", { class: "quiet" }, "There are none to list.");
  const reasons = list.map(({ partner }) => network.commonNeighbours(member, partner).map((node) => network.name(node)));
  const hasReasons = reasons.some((names) => names.length); // two-mode data never has

  const header = html("tr", {}, html("th", { scope: "col", class: "long" }, "With"));
  header.append(html("th", { scope: "col", class: "number" }, "Probability"));
  if (kind.areTies) header.append(html("th", { scope: "col", class: "short" }, "Last contact"));
  if (hasReasons) header.append(html("th", { scope: "col", class: "long" }, "Common neighbours"));

  const rows = list.map(({ partner, probability, lastContact }, index) => {
    const row = html("tr", {}, partnerCell(network, partner, open), html("td", { class: "number" }, probability));
    if (kind.areTies) row.append(html("td", { class: "short" }, lastContact));
    if (hasReasons) row.append(reasonsCell(reasons[index]));
    return row;
  });
  const table = html("table", {}, html("thead", {}, header), html("tbody", {}, ...rows));
  const box = html("div", { class: "table" }, html("div", { class: "scroll" }, table));
  addTableTools(box, `${network.name(member)}: ${kind.heading}`);
  return box;
}

function memberView(network, member, open, width) {
  return [
    html("h4", { tabindex: -1 }, network.nameAndId(member)),
    neighbourhood(network, member, width),
    ...network.kinds.flatMap((kind) => [html("h5", {}, kind.heading), listTable(network, kind, member, open)]),
  ];
}
