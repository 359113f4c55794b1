// The picture of where two results differ.
import { colour, context, element } from "./dom.js";
import { counted, highest, size, whole } from "./format.js";
import { Packed } from "./packed.js";
import { sizeGrid } from "./previews.js";

const WRAPPED_COLUMNS = 64;

/**
 * "5", or "4 to 7".
 * @param {number} cell
 * @param {number} side
 * @param {number} length
 */
function spanOfCell(cell, side, length) {
  const [first, last] = [cell * side, Math.min(length, (cell + 1) * side) - 1];
  return first === last ? whole(first) : `${whole(first)} to ${whole(last)}`;
}

/**
 * A result with no shape is one long row of bytes, which is wrapped.
 * @param {NonNullable<import("./types.js").Page["map"]>} map
 */
export function mapFigure({ cells, width, height, side }) {
  /** @type {number[]} */
  const counts = [];
  for (const packed = new Packed(cells); packed.more(); ) counts.push(packed.next());
  const isShaped = height > 1;
  const canvas = element("canvas", "grid map");
  canvas.width = isShaped ? Math.ceil(width / side) : Math.min(WRAPPED_COLUMNS, counts.length);
  canvas.height = Math.ceil(counts.length / canvas.width);
  sizeGrid(canvas);
  const pen = context(canvas);
  const [same, differing, most] = [colour("wait"), colour("alarm"), highest(counts, Number)];
  counts.forEach((count, i) => {
    pen.fillStyle = count ? differing : same;
    pen.globalAlpha = count ? 0.55 + (0.45 * count) / most : 1;
    pen.fillRect(i % canvas.width, Math.floor(i / canvas.width), 1, 1);
  });

  const legend = isShaped
    ? `${whole(width)} × ${whole(height)} elements. The coloured ones differ.`
    : `Each cell is ${size(side)} of the ${size(width)}. The coloured ones differ.`;
  const pointed = element("p", "pointed", "\u00a0");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", legend);
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const x = Math.min(canvas.width - 1, Math.floor((offsetX * canvas.width) / canvas.clientWidth));
    const y = Math.min(canvas.height - 1, Math.floor((offsetY * canvas.height) / canvas.clientHeight));
    const cell = y * canvas.width + x;
    if (counts[cell] === undefined) return;
    const place = isShaped
      ? `x ${spanOfCell(x, side, width)}, y ${spanOfCell(y, side, height)}`
      : `bytes ${spanOfCell(cell, side, width)}`;
    pointed.textContent = `${place}: ${counted(counts[cell], "number differs", "numbers differ")}`;
  });
  return element("figure", "", canvas, element("figcaption", "", legend, pointed));
}
