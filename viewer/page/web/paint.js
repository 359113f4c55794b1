// Draws the timeline. The work for a row follows the width of the canvas, not the number of calls.
import { nameOf } from "./calls.js";
import { colour, context } from "./dom.js";
import { TIME_UNITS, plain, size } from "./format.js";
import { MARK_HEIGHT, ROW_HEIGHT } from "./lanes.js";
import { firstAbove } from "./packed.js";

/** @typedef {import("./lanes.js").Lane} Lane */
/** @typedef {import("./lanes.js").Row} Row */
/** @typedef {{row: Row, start: number, end: number}} Place */
/** @typedef {{from: Place, to: Place, tie: "enqueue" | "event" | "data" | "finding"}} Arrow */

export const LABEL_WIDTH = 140;
export const RULER_HEIGHT = 28;
const BAR_HEIGHT = ROW_HEIGHT - 2;
const KERNEL_COLOURS = ["launch", "launch-1", "launch-2", "launch-3", "launch-4", "launch-5"];
const MARK_SYMBOLS = /** @type {const} */ ([
  ["elided", "◆", "accent"],
  ["wasted", "▼", "alarm"],
  ["finding", "!", "alarm"],
  ["error", "✕", "alarm"],
]);
const ARROW_STYLES = {
  enqueue: { ink: "faint", dashes: [2, 3] },
  event: { ink: "text", dashes: [] },
  data: { ink: "accent", dashes: [6, 3] },
  finding: { ink: "alarm", dashes: [] },
};

export class Painter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = context(canvas);
    this.from = 0;
    this.to = 1;
    this.width = 0;
    this.height = 0;
    this.scroll = 0;
    this.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    /** @type {Map<string, string>} clear it when the theme changes */
    this.inks = new Map();
    /** @type {Map<string, string>} */
    this.kernelColours = new Map();
  }

  /** @param {string} name */
  ink(name) {
    let value = this.inks.get(name);
    if (!value) this.inks.set(name, (value = colour(name)));
    return value;
  }

  /** @param {import("./types.js").Shape} shape */
  colourOf({ kernel, kind }) {
    if (!kernel) return kind;
    const known = this.kernelColours;
    if (!known.has(kernel)) known.set(kernel, KERNEL_COLOURS[known.size % KERNEL_COLOURS.length]);
    return String(known.get(kernel));
  }

  /** Nanoseconds in a pixel. */
  get pixel() {
    return (this.to - this.from) / Math.max(1, this.width - LABEL_WIDTH);
  }

  /** @param {number} time */
  xOf(time) {
    return Math.max(-1e4, Math.min(1e5, LABEL_WIDTH + (time - this.from) / this.pixel));
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - LABEL_WIDTH) * this.pixel;
  }

  /** @param {number} y in the layout */
  yOf(y) {
    return y + RULER_HEIGHT - this.scroll;
  }

  /**
   * @param {string} ink
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(ink, x, y, width, height) {
    this.pen.fillStyle = this.ink(ink);
    this.pen.fillRect(x, y, width, height);
  }

  /**
   * Writes as much of a text as fits.
   * @param {string} ink
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} [room]
   */
  text(ink, text, x, y, room = Infinity) {
    const width = this.pen.measureText(text).width;
    const letters = Math.floor((text.length * room) / width) - 3;
    if (width > room && letters < 2) return;
    this.pen.fillStyle = this.ink(ink);
    this.pen.fillText(width > room ? `${text.slice(0, letters)}…` : text, x, y);
  }

  /**
   * @param {import("./lanes.js").Layout} layout
   * @param {Place[]} outlined
   * @param {Arrow[]} arrows
   */
  draw(layout, outlined, arrows) {
    const { canvas, pen } = this;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.font = this.font;
    pen.textBaseline = "middle";
    this.box("surface", 0, 0, this.width, this.height);
    const ticks = this.ticks();
    for (const { x } of ticks) this.box("stripe", x, 0, 2, this.height);
    const lanes = layout.lanes.filter(
      ({ y, height }) => this.yOf(y + height) > 0 && this.yOf(y) < this.height
    );
    for (const lane of lanes) this.drawLane(lane);
    this.box("surface", 0, 0, LABEL_WIDTH, this.height);
    this.box("line", LABEL_WIDTH - 1, 0, 1, this.height);
    for (const lane of lanes) this.drawLabel(lane);
    pen.save();
    pen.beginPath();
    pen.rect(LABEL_WIDTH, 0, this.width, this.height);
    pen.clip();
    for (const place of outlined) this.drawOutline(place);
    for (const arrow of arrows) this.drawArrow(arrow);
    pen.restore();
    this.drawRuler(layout, ticks);
  }

  ticks() {
    const least = this.pixel * 110;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max(1, power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10));
    const unit = Math.max(
      0,
      Math.min(TIME_UNITS.length - 1, Math.floor(Math.log10(Math.abs(this.to) + 1) / 3))
    );
    const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
    const first = Math.ceil(this.from / step);
    return Array.from({ length: Math.floor(this.to / step) - first + 1 }, (_, i) => ({
      x: Math.round(this.xOf((first + i) * step)),
      label: `${(((first + i) * step) / 1000 ** unit).toFixed(decimals)} ${TIME_UNITS[unit]}`,
    }));
  }

  /**
   * The times, under a strip that shows which part of the whole is in view.
   * @param {import("./lanes.js").Layout} layout
   * @param {{x: number, label: string}[]} ticks
   */
  drawRuler(layout, ticks) {
    this.box("surface", 0, 0, this.width, RULER_HEIGHT);
    this.box("line", 0, RULER_HEIGHT - 1, this.width, 1);
    for (const { x, label } of ticks) {
      this.box("line", x, 9, 1, RULER_HEIGHT - 9);
      this.text("faint", label, x + 5, 17);
    }
    const scale = (this.width - LABEL_WIDTH) / (layout.end - layout.start);
    const left = Math.max(0, (this.from - layout.start) * scale);
    this.box("accent", LABEL_WIDTH + left, 0, Math.max(6, (this.to - this.from) * scale), 3);
  }

  /** @param {Lane} lane */
  drawLabel(lane) {
    const x = 20 + 10 * lane.depth;
    const y = this.yOf(lane.y);
    if (lane.type === "heading") {
      this.box("page", 0, y, this.width, lane.height);
      this.pen.font = `600 ${this.font}`;
      this.text("text", lane.label, x, y + lane.height / 2, this.width - x);
      this.pen.font = this.font;
    } else {
      this.text("faint", lane.label, x, y + MARK_HEIGHT + BAR_HEIGHT / 2, LABEL_WIDTH - x - 4);
    }
    this.box("line", 0, y + lane.height - 1, this.width, 1);
  }

  /** @param {Lane} lane */
  drawLane(lane) {
    const { offset } = lane.track;
    if (lane.type === "counter") this.drawCounter(lane);
    for (const run of lane.runs) {
      const [left, right] = [this.xOf(run.start + offset), this.xOf(run.end + offset)];
      if (right < LABEL_WIDTH || left > this.width) continue;
      const height = 2 + (BAR_HEIGHT - 2) * Math.min(1, run.busy / (run.end - run.start + 1));
      const bottom = this.yOf(lane.y) + MARK_HEIGHT + BAR_HEIGHT;
      this.box("other", Math.floor(left), bottom - height, Math.ceil(right - left + 0.01), height);
    }
    for (const row of lane.rows) this.drawRow(row);
    this.pen.textAlign = "center";
    this.pen.font = this.font.replace("12px", "bold 10px");
    for (const [mark, symbol, ink] of MARK_SYMBOLS) {
      const times = lane.marks[mark];
      let i = firstAbove(times, this.from - offset - 1);
      for (; times[i] + offset < this.to; i = firstAbove(times, times[i] + 9 * this.pixel, i + 1)) {
        this.text(ink, symbol, this.xOf(times[i] + offset) + 2, this.yOf(lane.y) + MARK_HEIGHT / 2 + 1);
      }
    }
    this.pen.textAlign = "left";
    this.pen.font = this.font;
  }

  /** @param {Lane} lane */
  drawCounter({ track, y, height }) {
    const { memoryTimes: times, memoryBytes: bytes, memoryPeak, offset } = track;
    const bottom = this.yOf(y + height) - 1;
    for (let i = Math.max(0, firstAbove(times, this.from - offset) - 1); times[i] + offset < this.to; ) {
      const next = firstAbove(times, times[i] + this.pixel, i + 1);
      const left = Math.floor(this.xOf(times[i] + offset));
      const right = Math.ceil(this.xOf(offset + (next < times.length ? times[next] : track.trace.calls.end)));
      const level = Math.round(((height - 8) * bytes[next - 1]) / memoryPeak);
      this.box("accent-wash", left, bottom - level, right - left, level);
      if (level) this.box("launch", left, bottom - level, right - left, 1);
      i = next;
    }
    this.text("faint", `peak ${size(memoryPeak)}`, LABEL_WIDTH + 18, bottom - 12);
  }

  /** @param {Row} row */
  drawRow(row) {
    const { trace, offset, matches } = row.lane.track;
    const { calls, starts, ends, busy } = row;
    const y = this.yOf(row.y);
    const pixel = this.pixel;
    for (let i = firstAbove(ends, this.from - offset - pixel); starts[i] + offset < this.to; ) {
      const left = this.xOf(starts[i] + offset);
      const right = this.xOf(ends[i] + offset);
      let shown = calls[i];
      let next = i + 1;
      let strength = 1;
      if (right - left < 1) {
        // The calls that end in this pixel are one line, as strong as they are busy.
        next = firstAbove(ends, this.timeAt(Math.floor(right) + 1) - offset, i + 1);
        if (next > i + 1) strength = Math.min(1, 0.55 + (busy[next] - busy[i]) / pixel);
        shown = calls[Math.min(next - 1, firstAbove(busy, (busy[i] + busy[next]) / 2, i + 1) - 1)];
        for (let k = i; matches && k < next && !matches[shown]; k++) shown = calls[k];
      }
      this.pen.globalAlpha = matches ? (matches[shown] ? 1 : 0.18) : strength;
      const shape = trace.calls.shape(shown);
      if (right - left < 3) {
        const width = Math.max(1, Math.round(right - left));
        this.box(this.colourOf(shape), Math.floor(right) + 1 - width, y, width, BAR_HEIGHT);
      } else {
        this.drawBar(row, shown, Math.max(LABEL_WIDTH, Math.round(left)), Math.round(right));
      }
      i = next;
    }
    this.pen.globalAlpha = 1;
  }

  /**
   * @param {Row} row
   * @param {number} call
   * @param {number} left
   * @param {number} right
   */
  drawBar(row, call, left, right) {
    const calls = row.lane.track.trace.calls;
    const shape = calls.shape(call);
    const onHost = row.lane.type === "thread";
    const y = this.yOf(row.y);
    const width = Math.min(right, this.width) - left - 1;
    this.box(this.colourOf(shape), left, y, width, BAR_HEIGHT);
    if (shape.error || shape.failure || shape.wasted) this.box("alarm", left, y + BAR_HEIGHT - 3, width, 3);
    if (width < 12) return;
    const skipped = !onHost && calls.commandNote(call).skipped;
    if (skipped && skipped.rows.length) this.text("accent", "◇", left + width - 10, y - MARK_HEIGHT / 2);
    if (width < 30) return;
    const name = onHost && shape.kernel ? shape.function : plain(nameOf(shape));
    const label = shape.kernel && !onHost ? name : name.replace(/^cl(Enqueue)?(?=[A-Z])/, "");
    this.text(shape.kind === "wait" ? "on-wait" : "on-bar", label, left + 4, y + BAR_HEIGHT / 2, width - 6);
  }

  /** @param {Place} place */
  drawOutline({ row, start, end }) {
    const left = Math.round(this.xOf(start));
    this.pen.strokeStyle = this.ink("text");
    this.pen.lineWidth = 2;
    this.pen.strokeRect(
      left - 1,
      this.yOf(row.y),
      Math.max(3, Math.round(this.xOf(end)) - left + 1),
      BAR_HEIGHT
    );
  }

  /** @param {Arrow} arrow */
  drawArrow({ from, to, tie }) {
    const { pen } = this;
    const x0 =
      tie === "enqueue" ? this.xOf(from.start) : Math.max(this.xOf(from.start), this.xOf(from.end) - 10);
    const waitsOnHost = to.row.lane.type === "thread" && to.start < from.end;
    const x1 = Math.min(this.xOf(to.end), waitsOnHost ? Infinity : this.xOf(to.start) + 10);
    // It leaves and enters by the edges that face each other, and in one row it hangs below.
    const leaves = to.row.y >= from.row.y ? 1 : -1;
    const enters = to.row.y > from.row.y ? -1 : 1;
    const y0 = this.yOf(from.row.y) + (leaves > 0 ? BAR_HEIGHT : 0);
    const y1 = this.yOf(to.row.y) + (enters > 0 ? BAR_HEIGHT : 0);
    const reach = Math.max(18, Math.abs(y1 - y0) / 2);
    pen.strokeStyle = pen.fillStyle = this.ink(ARROW_STYLES[tie].ink);
    pen.lineWidth = 1.5;
    pen.setLineDash(ARROW_STYLES[tie].dashes);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, y0 + leaves * reach, x1, y1 + enters * reach, x1, y1 + enters * 5);
    pen.stroke();
    pen.setLineDash([]);
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x1 - 4, y1 + enters * 7);
    pen.lineTo(x1 + 4, y1 + enters * 7);
    pen.fill();
  }
}
