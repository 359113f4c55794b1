import { button, element, faint, fill } from "./dom.js";
import { counted, duration, plain, size, whole } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => any} value what it is sorted by
 * @property {(value: any) => string} [format] makes it a column of numbers
 * @property {(row: Row) => import("./dom.js").Child} [cell] what is shown, if not the value
 */

/** The formats that round, with the unit of the exact number that a cell shows under the pointer. */
const EXACT_UNITS = new Map([
  [duration, "ns"],
  [size, "bytes"],
]);
const TEXT_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} descending
 */
function sorted(rows, column, descending) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  const sign = descending ? -1 : 1;
  if (column.format) keyed.sort((a, b) => sign * ((Number(a.key) || 0) - (Number(b.key) || 0)));
  else keyed.sort((a, b) => sign * TEXT_ORDER.compare(plain(a.key), plain(b.key)));
  return keyed.map(({ row }) => row);
}

/**
 * Lets a row be opened by a click or Enter, and left by the arrow keys.
 * @param {HTMLElement} line
 * @param {() => void} open
 */
function makeOpenable(line, open) {
  line.tabIndex = -1;
  line.addEventListener("click", open);
  line.addEventListener("keydown", (event) => {
    const other = { ArrowDown: line.nextElementSibling, ArrowUp: line.previousElementSibling }[event.key];
    if (other instanceof HTMLElement) other.focus();
    else if (event.key === "Enter" && event.target === line) open();
    else return;
    event.preventDefault();
  });
}

/**
 * A table that sorts by any column, shows its rows a batch at a time, and leaves out empty columns.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{open?: (row: Row) => void, batch?: number, omitted?: number}} options
 */
export function table(rows, columns, { open, batch = 200, omitted = 0 } = {}) {
  columns = columns.filter(({ value }) => !rows.length || rows.some((row) => plain(value(row))));
  const body = element("tbody");
  const more = button("", () => show(2 * body.childElementCount), "link");
  const classes = columns.map((column) => (column.format ? "number" : ""));

  /** @param {Row} row */
  function line(row) {
    const cells = columns.map(({ value, format, cell }, i) => {
      const made = element("td", classes[i], cell ? cell(row) : (format || plain)(value(row)));
      const unit = format && EXACT_UNITS.get(format);
      if (unit && value(row)) made.title = `${whole(value(row))} ${unit}`;
      return made;
    });
    const made = element("tr", "", ...cells);
    if (open) makeOpenable(made, () => open(row));
    return made;
  }

  /** @param {number} count */
  function show(count) {
    const lines = rows.slice(0, count).map(line);
    if (open && lines.length) lines[0].tabIndex = 0;
    fill(body, lines);
    more.hidden = count >= rows.length;
    more.textContent = `Show more of the ${whole(rows.length)}`;
  }

  const heads = columns.map((column, i) => {
    const head = element("th", classes[i]);
    const sort = () => {
      const order = head.getAttribute("aria-sort");
      const descending = order ? order === "ascending" : Boolean(column.format);
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", descending ? "descending" : "ascending");
      rows = sorted(rows, column, descending);
      show(body.childElementCount);
    };
    head.append(button(column.title, sort));
    return head;
  });
  show(batch);
  const rest =
    omitted > 0 && faint(`The page has no room for ${counted(omitted, "more row")}: use cltape query.`);
  const grid = element("table", "", element("thead", "", element("tr", "", ...heads)), body);
  return element("div", "table", grid, more, rest);
}
