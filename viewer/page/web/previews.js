// Pictures of what a buffer or an image held.
import { button, colour, context, element, faint, fill } from "./dom.js";
import { counted, plain, size, whole } from "./format.js";
import { Packed } from "./packed.js";
import { callLink, memoryLink, page, traces } from "./state.js";

/** @typedef {import("./types.js").Contents} Contents */

const NOT_FINITE = 256;
const NOT_FINITE_COLOUR = [255, 0, 255];
/** From low to high, it rises in lightness and runs from blue to yellow. */
const HEAT = [
  [0, 32, 77],
  [65, 77, 107],
  [124, 123, 120],
  [188, 175, 111],
  [255, 234, 70],
];
const LINE_COLOURS = ["accent", "to_device", "on_device", "other"];
/** Where red, green and blue are in a pixel. */
const CHANNEL_PLACES = new Map(
  Object.entries({ CL_BGRA: [2, 1, 0], CL_sBGRA: [2, 1, 0], CL_ARGB: [1, 2, 3], CL_ABGR: [3, 2, 1] })
);
/** @type {Record<string, string>} */
const ROLE_PHRASES = {
  sent: "as sent by",
  read: "as read by",
  left: "as left by",
  stored: "before",
  shared: "after",
};

/**
 * The samples, from 0 to 255, with the channels of each side by side.
 * @param {Contents} contents
 */
function levelsOf({ samples = "", channels }) {
  /** @type {number[]} */
  const levels = [];
  for (const packed = new Packed(samples); packed.more(); ) {
    levels.push((levels[levels.length - channels] || 0) + packed.next());
  }
  return levels;
}

/** @param {number} level */
function heat(level) {
  const position = (level / 256) * (HEAT.length - 1);
  const below = Math.floor(position);
  return HEAT[below].map((part, i) => part + (HEAT[below + 1][i] - part) * (position - below));
}

/** @param {HTMLCanvasElement} canvas */
export function sizeGrid(canvas) {
  canvas.style.width = `${Math.max(8, Math.min(320, (160 * canvas.width) / canvas.height))}px`;
}

/**
 * Images are grey or in colour; grids of numbers are heat maps of their first lane.
 * @param {Contents} contents
 * @param {string | undefined} order the channel order, for an image
 */
function gridPicture(contents, order) {
  const { channels, step } = contents;
  const canvas = element("canvas", "grid");
  canvas.width = Math.ceil(contents.width / step);
  canvas.height = Math.ceil(contents.height / step);
  sizeGrid(canvas);
  const levels = levelsOf(contents);
  const places = channels < 3 ? [0, 0, 0] : CHANNEL_PLACES.get(String(order)) || [0, 1, 2];
  const image = new ImageData(canvas.width, canvas.height);
  for (let i = 0; i < canvas.width * canvas.height; i++) {
    const own = levels.slice(i * channels, (i + 1) * channels);
    const pixel = order ? places.map((place) => own[place]) : heat(Math.min(own[0], 255));
    image.data.set([...(own.includes(NOT_FINITE) ? NOT_FINITE_COLOUR : pixel), 255], 4 * i);
  }
  context(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * A line for each lane, broken by a bar where a value is not finite.
 * @param {Contents} contents
 */
function linePicture(contents) {
  const canvas = element("canvas");
  canvas.width = 800;
  canvas.height = 160;
  canvas.style.width = "400px";
  const pen = context(canvas);
  const levels = levelsOf(contents);
  const points = levels.length / contents.channels;
  const spacing = canvas.width / points;
  pen.lineWidth = 2;
  pen.fillStyle = `rgb(${NOT_FINITE_COLOUR})`;
  for (let channel = contents.channels - 1; channel >= 0; channel--) {
    pen.strokeStyle = colour(LINE_COLOURS[channel]);
    pen.beginPath();
    for (let i = 0, broken = true; i < points; i++) {
      const level = levels[i * contents.channels + channel];
      const y = 150 - (140 * level) / 255;
      if (broken) pen.moveTo(i * spacing, y);
      broken = level === NOT_FINITE;
      if (broken) pen.fillRect(i * spacing, 0, spacing, canvas.height);
      if (broken) continue;
      pen.lineTo(i * spacing, y);
      pen.lineTo((i + 1) * spacing, y);
    }
    pen.stroke();
  }
  return canvas;
}

/**
 * The first elements, exactly, and by field if they have any.
 * @param {import("./types.js").Preview} preview
 * @param {number} [most]
 */
export function firstValues(preview, most = Infinity) {
  /** @type {Contents} */
  const { first, width, height } = page.notes[preview.contents];
  const shown = first.slice(0, most);
  return plain(`${shown.join(" ")}${width * height > shown.length ? " …" : ""}`);
}

/**
 * @param {Contents} contents
 * @param {number} offset
 */
function describeContents({ type, width, height, step, skips, notFinite, low, high }, offset) {
  const remarks = [
    `${whole(width)}${height > 1 ? ` × ${whole(height)}` : ""} ${plain(type)}`,
    offset ? `from offset ${size(offset)}` : "",
    skips ? `only one in ${whole(step)}${height > 1 ? " each way" : ""} was looked at` : "",
    low === undefined ? "" : `${low} to ${high}`,
    notFinite ? `${counted(notFinite, "NaN or infinity", "NaNs or infinities")}, in magenta` : "",
    step > 1 && !skips ? "each point is the extreme of several" : "",
  ];
  return remarks.filter(Boolean).join(", ");
}

/**
 * @param {import("./state.js").Trace} trace
 * @param {import("./types.js").Preview} preview
 */
export function previewFigure(trace, preview) {
  /** @type {Contents} */
  const contents = page.notes[preview.contents];
  const object = trace.memory.get(preview.memory);
  const isGrid = contents.height > 1;
  const picture =
    contents.samples !== undefined &&
    (isGrid ? gridPicture(contents, object && object.channel_order) : linePicture(contents));
  const description = describeContents(contents, preview.offset);
  if (picture) picture.setAttribute("role", "img");
  if (picture) picture.setAttribute("aria-label", description);
  const caption = element(
    "figcaption",
    "",
    page.difference && element("b", "", `${"AB"[traces.indexOf(trace)]}: `),
    memoryLink(trace, preview.memory),
    ` ${ROLE_PHRASES[preview.role]} `,
    callLink(trace, preview.call),
    element("p", "", description),
    !(picture && isGrid) && element("code", "", firstValues(preview))
  );
  return element("figure", "", picture, caption);
}

/**
 * Some previews, a batch at a time, or nothing if there are none.
 * @param {{trace: import("./state.js").Trace, preview: import("./types.js").Preview}[]} chosen
 * @param {number} [batch]
 */
export function previewGallery(chosen, batch = 6) {
  const figures = element("div", "previews");
  const more = button("", () => show(2 * figures.childElementCount), "link");
  /** @param {number} count */
  function show(count) {
    fill(
      figures,
      chosen.slice(0, count).map(({ trace, preview }) => previewFigure(trace, preview))
    );
    more.hidden = count >= chosen.length;
    more.textContent = `Show more of the ${whole(chosen.length)}`;
  }
  show(batch);
  return chosen.length > 0 && element("div", "", figures, more);
}

/**
 * The previews of a trace that pass a test, oldest first.
 * @param {import("./state.js").Trace} trace
 * @param {(preview: import("./types.js").Preview) => boolean} test
 */
export function previewsWhere(trace, test) {
  const previews = trace.data.previews.rows.filter(test).sort((a, b) => a.call - b.call);
  return previews.map((preview) => ({ trace, preview }));
}

/** @param {import("./state.js").Trace} trace */
export function omittedPreviews({ data }) {
  const count = counted(data.previews.omitted, "more picture");
  return data.previews.omitted > 0 && faint(`The page has no room for ${count}: use cltape show.`);
}
