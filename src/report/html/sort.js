// Sorts the index by the column whose heading is pressed, and the other way on a second press.
const table = document.querySelector("#index table");
const headings = [...table.tHead.rows[0].cells];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const ascending = heading.ariaSort !== "ascending";
    headings.forEach((other) => (other.ariaSort = null));
    heading.ariaSort = ascending ? "ascending" : "descending";
    // An error has no figures, and comes before every result.
    const figure = (row) => (row.cells.length === headings.length ? Number(row.cells[column].textContent) : -1);
    const compare = (a, b) => (column ? figure(a) - figure(b) : byName(a.cells[0].textContent, b.cells[0].textContent));
    const rows = [...table.tBodies[0].rows].sort((a, b) => (ascending ? compare(a, b) : compare(b, a)));
    rows.forEach((row) => table.tBodies[0].append(row));
  });
});
