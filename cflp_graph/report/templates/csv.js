// What a spreadsheet would run, as in io/tables/cells.py.
const FORMULA = /^(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])/;

function csvCell(value) {
  if (typeof value === "number") return Number.isFinite(value) ? String(value) : "";
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function downloadCsv(rows, title) {
  const lines = rows.map((row) => row.map(csvCell).join(",") + "\r\n");
  // Without the byte order mark, Excel garbles accents.
  const address = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["table"];
  html("a", { href: address, download: `${words.join("-").slice(-120)}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
