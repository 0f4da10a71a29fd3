{% include "elements.js" %}

{% include "matching.js" %}

{% include "csv.js" %}

// Sort, filter and download any table.
const ROWS_AT_FIRST = 10; // as in table.html and members.css
const MISSING = "–";
const WRITTEN_NUMBER = /^([+-]?\d[\d,]*(?:\.\d+)?(?:e-\d+)?)(?:%| (year|day|hour|minute|second|time unit)s? before the end)?$/;
const SECONDS_IN = { year: 31_557_600, day: 86_400, hour: 3600, minute: 60, second: 1, "time unit": 1 };
const alphabet = new Intl.Collator(undefined, { numeric: true });

// All that a cell holds, where it shows less.
function textOf(cell) {
  return cell.dataset.text ?? cell.textContent;
}

function valueOfCell(cell) {
  return "number" in cell.dataset ? Number(cell.dataset.number) : textOf(cell);
}

// The number that a cell stands for, also if it reads "45%" or "3 days before the end". Otherwise NaN.
function numberOf(cell) {
  if ("number" in cell.dataset) return Number(cell.dataset.number);
  if (textOf(cell) === "the end") return 0;
  const [, digits, unit] = WRITTEN_NUMBER.exec(textOf(cell)) ?? [];
  const number = Number(digits?.replaceAll(",", ""));
  return unit ? -number * SECONDS_IN[unit] : number;
}

// Missing values come last in either direction.
function sorted(rows, column, direction) {
  const cell = (row) => row.cells[column];
  const present = rows.filter((row) => textOf(cell(row)) !== MISSING);
  const missing = rows.filter((row) => textOf(cell(row)) === MISSING);
  if (present.every((row) => !Number.isNaN(numberOf(cell(row))))) {
    present.sort((one, other) => direction * (numberOf(cell(one)) - numberOf(cell(other))));
  } else {
    present.sort((one, other) => direction * alphabet.compare(textOf(cell(one)), textOf(cell(other))));
  }
  return [...present, ...missing];
}

function addTableTools(box, title) {
  const table = box.querySelector("table");
  const headers = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  const allRows = box.querySelector(".all-rows");
  const filter = html("input", { type: "search", placeholder: "Filter rows", "aria-label": `Filter rows: ${title}` });
  const status = html("span", { role: "status", class: "quiet" });
  let rows = [...body.rows];

  function refresh() {
    const matches = matcher(filter.value);
    const kept = rows.filter((row) => matches(folded([...row.cells].map(textOf).join(" "))));
    body.replaceChildren(...kept);
    status.textContent = kept.length < rows.length ? `${kept.length} of ${counted(rows.length, "row")}` : "";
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

  const download = () => downloadCsv([...table.rows].map((row) => [...row.cells].map(valueOfCell)), title);
  for (const header of headers) header.replaceChildren(button(header.textContent, () => sortBy(header)));
  filter.addEventListener("input", refresh);
  box.prepend(html("div", { class: "table-tools" }, filter, status, button("Download CSV", download)));
}

document.addEventListener("DOMContentLoaded", () => {
  let title = document.title;
  for (const node of document.querySelectorAll("h1, h2, h3, h4, .table")) {
    if (node.matches(".table")) addTableTools(node, title);
    else title = node.textContent;
  }
});
