// Builds elements. Strings only ever become text nodes, so nothing from a trace is read as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children);
  return made;
}

/**
 * Replaces an element's contents.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.textContent = "";
  for (const child of children) if (child) parent.append(child);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [className]
 */
export function button(label, action, className = "") {
  const made = element("button", className, label);
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    action();
  });
  return made;
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
  return element("section", "card", element("h3", "", title), ...children);
}

/**
 * @param {string} title
 * @param {string} figure
 * @param {string} remark
 * @param {boolean} [alarming]
 */
export function tile(title, figure, remark, alarming = false) {
  return card(title, element("p", alarming ? "figure alarm" : "figure", figure), faint(remark));
}

/** @param {string} text */
export function faint(text) {
  return element("p", "faint", text);
}

/**
 * @param {string} text
 * @param {boolean} [alarming]
 */
export function pill(text, alarming = false) {
  return element("span", alarming ? "pill alarm" : "pill", text);
}

/**
 * A list of names and values, without the pairs that have no value.
 * @param {[string, Child][]} pairs
 */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return element(
    "dl",
    "",
    ...known.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)])
  );
}

/**
 * A stacked bar.
 * @param {[string, number][]} parts the class and the amount of each
 * @param {number} whole
 */
export function bar(parts, whole) {
  const pieces = parts.map(([className, amount]) => {
    const piece = element("i", className);
    piece.style.width = `${whole > 0 ? (100 * amount) / whole : 0}%`;
    return piece;
  });
  return element("div", "bar", ...pieces);
}

/** @param {[string, string][]} entries the class and the label of each */
export function legend(entries) {
  const items = entries.map(([className, label]) =>
    element("li", "", element("i", `swatch ${className}`), label)
  );
  return element("ul", "legend", ...items);
}

/**
 * The value of a colour of the style sheet, in the current theme.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {HTMLCanvasElement} canvas */
export function context(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
