// What a member's view and a group's view hold.
const REASONS_AT_FIRST = 3;

function nameOf(network, node) {
  return isolated(network.name(node), { "data-member": network.ids[node] });
}

function figureCell(label, text) {
  const number = parseFloat(text.replaceAll(",", "")) / (text.endsWith("%") ? 100 : 1);
  return html("td", { class: "number", "data-label": label, "data-number": Number(number.toPrecision(6)) }, text);
}

function reasonsCell(network, nodes) {
  const names = (some) => some.flatMap((node) => [", ", nameOf(network, node)]).slice(1);
  const whole = nodes.map((node) => network.name(node)).join("; ");
  const cell = html("td", { class: "long", "data-whole": whole, "data-order": nodes.length }, ...names(nodes.slice(0, REASONS_AT_FIRST)));
  const rest = nodes.slice(REASONS_AT_FIRST);
  if (rest.length) cell.append(html("details", {}, html("summary", {}, `and ${rest.length} more`), ...names(rest)));
  return cell;
}

function tableOf(header, rows, title) {
  const box = html("div", { class: "table" }, html("table", {}, html("thead", {}, header), html("tbody", {}, ...rows)));
  addTableTools(box, title);
  return box;
}

function listTable(network, kind, owner, title) {
  const list = network.list(kind, owner);
  if (!list.length) return [html("p", { class: "quiet" }, owner < 0 ? "None is among the first of all the pairs." : "There are none to list.")];
  const reasons = (row) => network.commonNeighbours(row.member, row.partner);
  const columns = [
    owner < 0 && ["Member", (row) => html("td", { class: "long" }, nameOf(network, row.member))],
    ["With", (row) => html("td", { class: "long" }, nameOf(network, row.partner))],
    kind.areTies && ["Usual", (row) => figureCell("Usual", row.usual)],
    kind.areTies && ["Expected", (row) => figureCell("Expected", row.expected)],
    ["Probability", (row) => figureCell("Probability", row.probability)],
    kind.areTies && ["Last contact", (row) => html("td", { class: "short", "data-order": row.order }, row.last)],
    list.some((row) => reasons(row).length) && ["Common neighbours", (row) => reasonsCell(network, reasons(row))],
  ].filter(Boolean);
  const rows = list.map((row) => html("tr", {}, ...columns.map(([, cell]) => cell(row))));
  const header = html("tr", {}, ...columns.map(([name], column) => html("th", { scope: "col", class: rows[0].cells[column].className }, name)));
  return [html("p", { class: "quiet" }, kind.meaning), tableOf(header, rows, `${title} ${kind.heading}`)];
}

function lists(network, owner, title) {
  return network.kinds.flatMap((kind) => [html("h5", {}, kind.heading), ...listTable(network, kind, owner, title)]);
}

function memberView(network, member, width) {
  const group = network.groupNames.get(network.groupOf[member]);
  return [
    html("h4", { tabindex: -1 }, isolated(network.nameAndId(member))),
    group === undefined ? "" : html("p", {}, isolated(group, { "data-group": group })),
    neighbourhood(network, member, width),
    ...lists(network, member, network.nameAndId(member)),
  ];
}

// `rows` are those of all the pairs of groups that the page has.
function groupView(network, group, rows, section) {
  const isOwn = (row) => [...row.querySelectorAll("[data-group]")].some((name) => name.dataset.group === group);
  const own = rows.filter(isOwn).slice(0, ROWS_AT_FIRST).map((row) => row.cloneNode(true));
  const headings = [...section.querySelectorAll(".groups th")].map((cell) => html("th", { scope: "col", class: cell.className }, cell.textContent));
  return [
    html("h4", { tabindex: -1 }, isolated(group)),
    html("h5", {}, "What is changing most"),
    html("p", { class: "quiet" }, section.querySelector(".group-meaning").textContent),
    tableOf(html("tr", {}, ...headings), own, `${group} changes`),
    ...lists(network, network.groups.get(group), group),
  ];
}
