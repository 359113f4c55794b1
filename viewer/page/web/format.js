// Numbers for people. A missing number is the empty string.

/** @typedef {number | null | undefined} Amount */

const WHOLE_NUMBERS = new Intl.NumberFormat("en");
export const TIME_UNITS = ["ns", "µs", "ms", "s"];

/**
 * @param {Amount} amount
 * @param {number} step
 * @param {string[]} units
 */
function scaled(amount, step, units) {
  if (typeof amount !== "number") return "";
  let unit = 0;
  for (; Math.abs(amount) >= step && unit + 1 < units.length; unit++) amount /= step;
  return `${Math.abs(amount) < 100 ? Number(amount.toPrecision(3)) : Math.round(amount)}\u00a0${units[unit]}`;
}

/** @param {Amount} nanoseconds */
export function duration(nanoseconds) {
  return scaled(nanoseconds, 1000, TIME_UNITS);
}

/**
 * A time with all of its digits, down to `precision` nanoseconds: "1.234567 s".
 * @param {number} nanoseconds
 * @param {number} [precision]
 */
export function instant(nanoseconds, precision = 1) {
  const unit = Math.min(TIME_UNITS.length - 1, Math.floor(Math.log10(Math.abs(nanoseconds) + 1) / 3));
  const decimals = Math.max(0, 3 * unit - Math.max(0, Math.floor(Math.log10(precision))));
  return `${(nanoseconds / 1000 ** unit).toFixed(decimals)}\u00a0${TIME_UNITS[unit]}`;
}

/**
 * A number to four digits, marked if it has more.
 * @param {number} number
 */
export function about(number) {
  const rounded = Number(number.toPrecision(4));
  return `${rounded === number ? "" : "≈\u00a0"}${rounded}`;
}

/** @param {Amount} bytes */
export function size(bytes) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/**
 * "1.5 KiB (1,537 bytes)"
 * @param {Amount} bytes
 */
export function exactSize(bytes) {
  return Number(bytes) < 1024 ? size(bytes) : bytes ? `${size(bytes)} (${whole(bytes)} bytes)` : "";
}

/** @param {Amount} amount */
export function whole(amount) {
  return typeof amount === "number" ? WHOLE_NUMBERS.format(amount) : "";
}

/**
 * "1 launch", "2,000 launches".
 * @param {number} amount
 * @param {string} one
 * @param {string} [many]
 */
export function counted(amount, one, many = `${one}s`) {
  return `${whole(amount)} ${amount === 1 ? one : many}`;
}

/**
 * @param {number} part
 * @param {number} total
 */
export function percent(part, total) {
  const share = total > 0 ? (100 * part) / total : 0;
  return share > 0 && share < 0.1 ? "<0.1%" : `${share.toFixed(share > 0 && share < 10 ? 1 : 0)}%`;
}

/**
 * A value of any type as text. Control characters are spelled out, as in the terminal reports.
 * @param {unknown} value
 */
export function plain(value) {
  const text = value === undefined || value === null ? "" : String(value);
  return text
    .replace(/\r\n/g, "\n")
    .replace(
      /[^\t\n -~\xa0-\uffff]/g,
      (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`
    );
}

/**
 * "round_trip" as "round trip".
 * @param {unknown} name
 */
export function words(name) {
  return plain(name).replace(/_/g, " ");
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Amount} amount
 */
export function sum(items, amount) {
  return items.reduce((total, item) => total + (Number(amount(item)) || 0), 0);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Amount} amount
 */
export function highest(items, amount) {
  return items.reduce((most, item) => Math.max(most, Number(amount(item)) || 0), 0);
}
