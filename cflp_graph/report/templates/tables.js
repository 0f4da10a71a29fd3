{% include "elements.js" %}

{% include "matching.js" %}

{% include "csv.js" %}

// Sort, filter and download any table.
const ROWS_AT_FIRST = 10; // as in table.html and tools.css
const MISSING = "–";
const alphabet = new Intl.Collator(undefined, { numeric: true });

function numberOf(cell) {
  return Number(cell.dataset.number ?? cell.dataset.order);
}

// The id of the one node that a cell names, if it does.
function idOf(cell) {
  return "whole" in cell.dataset ? undefined : cell.querySelector("[data-member]")?.dataset.member;
}

// A filter looks at whom a row is about, by name or id, and not at its figures, dates or reasons.
function subjectOf(row) {
  const cells = [...row.cells].filter((cell) => !["number", "order", "whole"].some((key) => key in cell.dataset));
  return folded(cells.map((cell) => `${cell.textContent} ${idOf(cell) ?? ""}`).join(" "));
}

// Missing values come last in either direction.
function sorted(rows, column, direction) {
  const cell = (row) => row.cells[column];
  const present = rows.filter((row) => cell(row).textContent !== MISSING);
  const missing = rows.filter((row) => cell(row).textContent === MISSING);
  if (present.every((row) => !Number.isNaN(numberOf(cell(row))))) {
    present.sort((one, other) => direction * (numberOf(cell(one)) - numberOf(cell(other))));
  } else {
    present.sort((one, other) => direction * alphabet.compare(cell(one).textContent, cell(other).textContent));
  }
  return [...present, ...missing];
}

// Names get a column for their ids, and every row says which dataset and dates it is of.
function download(table, title) {
  const section = table.closest("[data-dataset]");
  const { team, from, until } = section?.querySelector("header").dataset ?? {};
  const context = Object.entries({ Dataset: section?.dataset.dataset, For: team, "Forecast from": from, "Forecast until": until }).filter(([, value]) => value);
  const [header, ...rows] = [...table.rows].map((row) => [...row.cells]);
  const hasIds = header.map((_, column) => rows.some((row) => idOf(row[column]) !== undefined));
  const value = (cell) => ("number" in cell.dataset ? Number(cell.dataset.number) : (cell.dataset.whole ?? cell.textContent));
  const line = (cells, id) => cells.flatMap((cell, column) => (hasIds[column] ? [value(cell), id(cell)] : [value(cell)]));
  const lines = [
    [...line(header, (cell) => `${cell.textContent} id`), ...context.map(([name]) => name)],
    ...rows.map((row) => [...line(row, (cell) => idOf(cell) ?? ""), ...context.map(([, text]) => text)]),
  ];
  downloadCsv(lines, [section?.dataset.dataset, team, title, from].join(" "));
}

function addTableTools(box, title) {
  const table = box.querySelector("table");
  const headers = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  const allRows = box.querySelector(".all-rows");
  const filter = html("input", { type: "search", placeholder: "Name or id", "aria-label": `Filter rows: ${title}` });
  const status = html("span", { role: "status", class: "quiet" });
  let rows = [...body.rows];

  function refresh() {
    const matches = matcher(filter.value, true);
    const kept = rows.filter((row) => matches(subjectOf(row)));
    body.replaceChildren(...kept);
    status.textContent = kept.length < rows.length ? `Only the ${kept.length} of ${counted(rows.length, "row")} with “${filter.value}”` : "";
    if (allRows) {
      allRows.hidden = kept.length <= ROWS_AT_FIRST;
      allRows.lastElementChild.textContent = `Show all ${counted(kept.length, "row")}`;
    }
  }

  function sortBy(header) {
    const wasAscending = header.getAttribute("aria-sort") === "ascending";
    for (const each of headers) each.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", wasAscending ? "descending" : "ascending");
    rows = sorted(rows, header.cellIndex, wasAscending ? -1 : 1);
    refresh();
  }

  for (const header of headers) header.replaceChildren(button(header.textContent, () => sortBy(header)));
  filter.addEventListener("input", refresh);
  box.prepend(html("div", { class: "table-tools" }, allRows ? filter : "", status, button("Download CSV", () => download(table, title))));
}

function addToolsToAll() {
  let title = document.title;
  for (const node of document.querySelectorAll("h1, h2, h3, h4, .table")) {
    if (node.matches(".table")) addTableTools(node, node.dataset.title ?? title);
    else title = node.textContent;
  }
}
