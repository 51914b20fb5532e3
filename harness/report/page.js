"use strict";

const gravity = ["not", "same", "better", "undecided", "unmeasured", "worse"];
const collator = new Intl.Collator("en", {numeric: true});

// A number or a text; NaN for a cell without a figure, which goes last either way.
function sortKey(cell) {
    if (cell.className === "figure")
        return parseFloat(cell.textContent.replace("~", ""));
    return gravity.includes(cell.className) ? gravity.indexOf(cell.className) : cell.textContent;
}

function sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells)
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const keyed = Array.from(body.rows, row => [sortKey(row.cells[heading.cellIndex]), row]);
    keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) ||
        sign * (typeof a === "string" ? collator.compare(a, b) : a - b) || 0);
    for (const [, row] of keyed)
        body.append(row);
}

// Keeps the rows that hold every word.
function filterBy(text) {
    const words = text.toLowerCase().split(/\s+/);
    const rows = document.querySelectorAll("tbody tr");
    let shown = 0;
    for (const row of rows) {
        const cells = Array.from(row.cells, cell => cell.textContent).join(" ").toLowerCase();
        row.hidden = !words.every(word => cells.includes(word));
        shown += !row.hidden;
    }
    document.querySelector("output").value = text ? `${shown} of ${rows.length} rows` : "";
}

for (const heading of document.querySelectorAll("th")) {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    heading.replaceChildren(button);
    heading.addEventListener("click", () => sortBy(heading));
}
document.querySelector("input").addEventListener("input", event => filterBy(event.target.value));
document.querySelector("nav").hidden = false;
