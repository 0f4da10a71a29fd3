// One member's picture and lists. `open` shows another member.
const REASONS_AT_FIRST = 3;

function partnerCell(network, node, open) {
  const name = network.name(node);
  const content = network.degrees.has(node) ? button(name, () => open(node)) : name;
  return html("td", { "data-text": network.nameAndId(node), title: network.ids[node] }, content);
}

function probabilityCell(percentage) {
  if (percentage === null) return html("td", { class: "number" }, MISSING);
  return html("td", { class: "number" }, percentage ? `${percentage}%` : "<1%");
}

function reasonsCell(names) {
  if (!names.length) return html("td", {}, "none");
  const cell = html("td", { "data-text": names.join("; ") }, names.slice(0, REASONS_AT_FIRST).join("; "));
  const rest = names.slice(REASONS_AT_FIRST);
  if (rest.length) cell.append(html("details", {}, html("summary", {}, `and ${rest.length} more`), rest.join("; ")));
  return cell;
}

function listTable(network, kind, member, open) {
  const header = html("tr", {}, html("th", { scope: "col" }, "With"));
  header.append(html("th", { scope: "col", class: "number" }, "Probability"));
  if (kind.areTies) header.append(html("th", { scope: "col" }, "Last contact"));
  header.append(html("th", { scope: "col" }, "Contacts in common"));

  const rows = network.list(kind, member).map(({ partner, percentage, lastContact }) => {
    const row = html("tr", {}, partnerCell(network, partner, open), probabilityCell(percentage));
    if (kind.areTies) row.append(html("td", { class: "short" }, lastContact));
    row.append(reasonsCell(network.commonContacts(member, partner).map((node) => network.name(node))));
    return row;
  });
  if (!rows.length) return html("p", { class: "quiet" }, "There are none to list.");
  const table = html("table", {}, html("thead", {}, header), html("tbody", {}, ...rows));
  const box = html("div", { class: "table" }, html("div", { class: "scroll" }, table));
  addTableTools(box, `${network.name(member)}: ${kind.heading}`);
  return box;
}

function memberView(network, member, open) {
  return [
    html("h4", { tabindex: -1 }, network.nameAndId(member)),
    neighbourhood(network, member),
    ...network.kinds.flatMap((kind) => [html("h5", {}, kind.heading), listTable(network, kind, member, open)]),
  ];
}
