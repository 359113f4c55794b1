// Pictures of what a buffer or an image held.
import { colour, context, element } from "./dom.js";
import { size, whole } from "./format.js";
import { Packed } from "./packed.js";
import { callLink, memoryLink, page } from "./state.js";

/** @typedef {import("./types.js").Contents} Contents */

const NOT_FINITE = 256;
const NOT_FINITE_COLOUR = [255, 255, 255];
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
function levelsOf({ samples, channels }) {
  /** @type {number[]} */
  const levels = [];
  for (const packed = new Packed(samples); packed.more();) {
    levels.push((levels[levels.length - channels] || 0) + packed.next());
  }
  return levels;
}

/** @param {number} level */
function heat(level) {
  if (level === NOT_FINITE) return NOT_FINITE_COLOUR;
  const position = (level / 256) * (HEAT.length - 1);
  const below = Math.floor(position);
  return HEAT[below].map((part, i) => part + (HEAT[below + 1][i] - part) * (position - below));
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
  canvas.style.width = `${Math.max(8, Math.min(320, (160 * canvas.width) / canvas.height))}px`;
  const levels = levelsOf(contents);
  const places = channels < 3 ? [0, 0, 0] : CHANNEL_PLACES.get(String(order)) || [0, 1, 2];
  const image = new ImageData(canvas.width, canvas.height);
  for (let i = 0; i < canvas.width * canvas.height; i++) {
    const pixel = order ? places.map((place) => levels[i * channels + place]) : heat(levels[i * channels]);
    image.data.set([...pixel, 255], 4 * i);
  }
  context(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * A line for each lane, broken where a value is not finite.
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
  for (let channel = contents.channels - 1; channel >= 0; channel--) {
    pen.strokeStyle = colour(LINE_COLOURS[channel]);
    pen.beginPath();
    for (let i = 0, broken = true; i < points; i++) {
      const level = levels[i * contents.channels + channel];
      const y = 150 - (140 * level) / 255;
      if (broken) pen.moveTo(i * spacing, y);
      if ((broken = level === NOT_FINITE)) continue;
      pen.lineTo(i * spacing, y);
      pen.lineTo((i + 1) * spacing, y);
    }
    pen.stroke();
  }
  return canvas;
}

/**
 * @param {import("./state.js").Trace} trace
 * @param {import("./types.js").Preview} preview
 * @param {string} [title]
 */
export function previewFigure(trace, preview, title = "") {
  /** @type {Contents} */
  const contents = page.notes[preview.contents];
  const { type, lanes, width, height, step, low = 0, high = 0 } = contents;
  const object = trace.memory.get(preview.memory);
  const picture = height > 1 ? gridPicture(contents, object && object.channel_order) : linePicture(contents);
  const remarks = [
    `${whole(width)}${height > 1 ? ` × ${whole(height)}` : ""} ${type}${lanes > 1 ? lanes : ""}`,
    preview.offset ? `from offset ${size(preview.offset)}` : "",
    `${step > 1 ? "sampled, " : ""}${[low, high].map((end) => Number(end.toPrecision(5))).join(" to ")}`,
    levelsOf(contents).includes(NOT_FINITE) ? "has NaN or infinity" : "",
  ];
  const description = remarks.filter(Boolean).join(", ");
  picture.setAttribute("role", "img");
  picture.setAttribute("aria-label", description);
  const caption = element(
    "figcaption",
    "",
    title,
    memoryLink(trace, preview.memory),
    ` ${ROLE_PHRASES[preview.role]} `,
    callLink(trace, preview.call),
    element("p", "", description),
    height === 1 && element("code", "", `${contents.first}${width * lanes > 12 ? " …" : ""}`)
  );
  return element("figure", "", picture, caption);
}

/**
 * The previews that pass a test, oldest first, or nothing if none does.
 * @param {import("./state.js").Trace} trace
 * @param {(preview: import("./types.js").Preview) => boolean} test
 * @param {number} most
 */
export function previewGallery(trace, test, most = 6) {
  const chosen = trace.data.previews.filter(test).slice(0, most);
  const figures = chosen.sort((a, b) => a.call - b.call).map((preview) => previewFigure(trace, preview));
  return figures.length > 0 && element("div", "previews", ...figures);
}
