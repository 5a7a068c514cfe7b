// Makes every table sortable by clicking a column header or pressing Enter on it.
"use strict";

// Orders digit sequences by numeric value, so that "n=20" precedes "n=100".
const naturalCollator = new Intl.Collator("en", { numeric: true });

// Returns the numeric value of `cell`, or NaN. A data-v attribute takes precedence over the text.
function parseCellValue(cell) {
  return parseFloat(cell.dataset.v ?? cell.textContent);
}

// `direction` is 1 for ascending order and -1 for descending. Non-numbers sort last in both.
function compareNumericCells(a, b, direction) {
  const valueA = parseCellValue(a);
  const valueB = parseCellValue(b);
  return isNaN(valueA) - isNaN(valueB) || direction * (valueA - valueB);
}

function compareTextCells(a, b, direction) {
  return direction * naturalCollator.compare(a.textContent, b.textContent);
}

// Sorts the table by the column of `header`: descending if it is already ascending, else ascending.
function sortTable(header) {
  const body = header.closest("table").tBodies[0];
  const columnIndex = header.cellIndex;
  const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compareCells = header.classList.contains("n") ? compareNumericCells : compareTextCells;
  const rows = [...body.rows].sort((a, b) => compareCells(a.cells[columnIndex], b.cells[columnIndex], direction));
  for (const cell of header.parentNode.cells) cell.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  for (const row of rows) body.append(row);
}

for (const header of document.querySelectorAll("th")) {
  header.tabIndex = 0;
  header.addEventListener("click", () => sortTable(header));
  header.addEventListener("keydown", (event) => {
    if (event.key === "Enter") sortTable(header);
  });
}
