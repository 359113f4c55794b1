// The timeline's behaviour: zooming, panning, selecting and searching.
import { nameOf } from "./calls.js";
import { byId } from "./dom.js";
import { counted, duration, instant, plain, size, whole, words } from "./format.js";
import { Layout, MARK_HEIGHT, ROW_HEIGHT } from "./lanes.js";
import { firstAbove } from "./packed.js";
import { LABEL_WIDTH, Painter, RULER_HEIGHT } from "./paint.js";
import { searchCalls } from "./search.js";
import { change, selectedCall, state } from "./state.js";

/** @typedef {import("./lanes.js").Row} TimelineRow */

const SHORTEST_VIEW = 100;
const MOST_ARROWS = 64;

export class Timeline {
  /** The timeline's section must be showing. */
  constructor() {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.scroller = byId("lanes");
    this.layout = new Layout();
    this.painter = new Painter(this.canvas);
    this.pending = false;
    /** @type {import("./paint.js").Place[]} the selected call first */
    this.outlined = [];
    /** @type {import("./paint.js").Arrow[]} */
    this.arrows = [];
    /** @type {number[][]} for each track, the calls that match the search */
    this.found = [];
    this.foundAt = -1;
    this.scroller.style.setProperty("--height", `${RULER_HEIGHT + this.layout.height + ROW_HEIGHT}px`);
    this.listenToPointer();
    this.listenToControls();
    this.measure();
    this.fit();
  }

  /** @returns {Record<string, () => void>} */
  get keys() {
    const zoomIn = () => this.zoom(1 / 1.6);
    const zoomOut = () => this.zoom(1.6);
    const step = (this.painter.to - this.painter.from) / 8;
    return {
      ...{ w: zoomIn, "+": zoomIn, "=": zoomIn, s: zoomOut, "-": zoomOut },
      a: () => this.pan(-step),
      d: () => this.pan(step),
      0: () => this.fit(),
      f: () => this.zoomToSelection(3),
      n: () => this.stepMatch(1),
      p: () => this.stepMatch(-1),
      arrowleft: () => this.stepSelection(-1, 0),
      arrowright: () => this.stepSelection(1, 0),
      arrowup: () => this.stepSelection(0, -1),
      arrowdown: () => this.stepSelection(0, 1),
    };
  }

  listenToControls() {
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    search.addEventListener("input", () => this.search(search.value));
    search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.stepMatch(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      this.endSearch();
      this.canvas.focus();
    });
    const buttons = { previous: "p", next: "n", "zoom-in": "w", "zoom-out": "s", fit: "0" };
    for (const [id, key] of Object.entries(buttons))
      byId(id).addEventListener("click", () => this.keys[key]());
    this.scroller.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.measure()).observe(this.scroller);
  }

  listenToPointer() {
    const { canvas, painter } = this;
    let travel = 0;
    canvas.addEventListener("pointerdown", (event) => {
      travel = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const dragging = canvas.hasPointerCapture(event.pointerId);
      this.showTip(dragging ? "" : this.describe(event), event);
      if (!dragging) return;
      travel += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.scroller.scrollTop -= event.movementY;
      this.pan(-event.movementX * painter.pixel);
    });
    canvas.addEventListener("pointerleave", (event) => this.showTip("", event));
    canvas.addEventListener("click", (event) => {
      const hit = travel < 4 && this.hit(event);
      if (hit) this.select(hit.row, hit.call);
    });
    canvas.addEventListener("dblclick", () => this.zoomToSelection(3));
    canvas.addEventListener("wheel", (event) => {
      if (event.offsetX < LABEL_WIDTH) return;
      event.preventDefault();
      this.showTip("", event);
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      const amount = sideways ? event.deltaX : event.deltaY;
      if (sideways || event.shiftKey) this.pan(amount * painter.pixel);
      else this.zoom(Math.exp(amount / 300), painter.timeAt(event.offsetX));
    });
  }

  measure() {
    if (!this.scroller.clientWidth) return;
    this.painter.width = this.scroller.clientWidth;
    this.painter.height = this.scroller.clientHeight;
    this.canvas.style.height = `${this.painter.height}px`;
    this.redraw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.painter.scroll = this.scroller.scrollTop;
      this.painter.draw(this.layout, this.outlined, this.arrows);
    });
  }

  /**
   * Shows a stretch of time, or the nearest one that is within the traces.
   * @param {number} from
   * @param {number} length
   */
  show(from, length) {
    const { start, end } = this.layout;
    const margin = (end - start) / 100;
    length = Math.max(SHORTEST_VIEW, Math.min(length, end - start + 2 * margin));
    const slack = Math.min(margin, length / 2);
    this.painter.from = Math.max(start - slack, Math.min(from, end + slack - length));
    this.painter.to = this.painter.from + length;
    const first = instant(Math.max(0, this.painter.from), length / 100);
    byId("range").textContent = `${duration(length)} from ${first}`;
    this.redraw();
  }

  fit() {
    this.show(-Infinity, Infinity);
  }

  /** @param {number} time */
  pan(time) {
    this.show(this.painter.from + time, this.painter.to - this.painter.from);
  }

  /**
   * @param {number} factor
   * @param {number} [fixed] the time that stays put: by default the selection if in view, else the middle
   */
  zoom(factor, fixed) {
    const { from, to } = this.painter;
    if (fixed === undefined) {
      const [place] = this.outlined;
      fixed = place && place.start > from && place.end < to ? (place.start + place.end) / 2 : (from + to) / 2;
    }
    factor = Math.max(factor, SHORTEST_VIEW / (to - from));
    this.show(fixed - (fixed - from) * factor, (to - from) * factor);
  }

  /** @param {number} factor how many times longer than the selected call the view is */
  zoomToSelection(factor) {
    const [place] = this.outlined;
    if (!place) return;
    const length = Math.max(place.end - place.start, 1000) * factor;
    this.show((place.start + place.end - length) / 2, length);
  }

  /** @param {MouseEvent} event */
  laneAt({ offsetX, offsetY }) {
    const y = offsetY - this.painter.yOf(0);
    const inside = offsetX >= LABEL_WIDTH && offsetY >= RULER_HEIGHT;
    return this.layout.lanes.find((lane) => inside && y >= lane.y && y < lane.y + lane.height);
  }

  /**
   * The call under the pointer, or within a few pixels of it.
   * @param {MouseEvent} event
   */
  hit(event) {
    const lane = this.laneAt(event);
    if (!lane || !lane.rows.length) return null;
    const level = Math.floor((event.offsetY - this.painter.yOf(lane.y + MARK_HEIGHT)) / ROW_HEIGHT);
    const row = lane.rows[Math.max(0, Math.min(level, lane.rows.length - 1))];
    const { at, distance } = nearestIn(row, this.painter.timeAt(event.offsetX));
    return distance < 5 * this.painter.pixel ? { row, call: row.calls[at] } : null;
  }

  /** @param {MouseEvent} event */
  describe(event) {
    const lane = this.laneAt(event);
    const hit = this.hit(event);
    if (!lane) return "";
    const { track } = lane;
    const time = this.painter.timeAt(event.offsetX) - track.offset;
    if (lane.type === "counter") return size(track.memoryBytes[firstAbove(track.memoryTimes, time) - 1]);
    if (!hit) {
      const run = lane.runs.find(({ start, end }) => start <= time && time <= end);
      return run ? `${counted(run.count, "call")}, summarised\nbusy for ${duration(run.busy)}` : "";
    }
    const shape = track.trace.calls.shape(hit.call);
    const { start, end } = track.locate(hit.call, lane.type === "thread");
    const took = lane.type === "thread" || shape.timed ? duration(end - start) : "not timed";
    const more = [took, size(shape.bytes), words(shape.verdict), shape.error, shape.failure].filter(Boolean);
    return `#${track.trace.calls.ids[hit.call]} ${plain(nameOf(shape))}\n${more.join(" · ")}`;
  }

  /**
   * @param {string} text
   * @param {MouseEvent} event
   */
  showTip(text, { clientX, clientY }) {
    const tip = byId("tip");
    tip.hidden = !text;
    if (!text) return;
    tip.textContent = text;
    tip.style.left = "0";
    tip.style.left = `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clientY + 16}px`;
  }

  /**
   * @param {TimelineRow} row
   * @param {number} call
   * @param {boolean} [isStep]
   */
  select({ lane }, call, isStep = false) {
    const { trace } = lane.track;
    change({ trace, selection: { call: trace.calls.ids[call], onHost: lane.type === "thread" } }, isStep);
  }

  /**
   * Selects a neighbour of the selected call, or with none selected, a call in the middle of the view.
   * @param {number} along
   * @param {number} across
   */
  stepSelection(along, across) {
    const { rows } = this.layout;
    const [place] = this.outlined;
    const row = place ? rows[rows.indexOf(place.row) + across] : rows[0];
    if (!row) return;
    const time = place ? place.start : (this.painter.from + this.painter.to) / 2;
    const call =
      row.calls[place && along ? row.calls.indexOf(selectedCall()) + along : nearestIn(row, time).at];
    if (call !== undefined) this.select(row, call, true);
  }

  /** Outlines the selected call, draws its dependencies and brings it into view. */
  followSelection() {
    const call = selectedCall();
    this.outlined = [];
    this.arrows = [];
    this.redraw();
    if (call < 0) return;
    const track = this.layout.trackOf(state.trace);
    const [host, command] = [track.locate(call, true), track.locate(call)];
    const onHost = state.selection && state.selection.onHost;
    this.outlined = onHost ? [host, command] : [command, host];
    const { calls } = state.trace;
    const { awaited, waiting, writers, readers } = calls.dependencies(call);
    if (command.row !== host.row) this.arrows.push({ from: host, to: command, tie: "enqueue" });
    for (const other of [...new Set([...writers, ...awaited])].slice(-MOST_ARROWS)) {
      const tie = awaited.includes(other) ? "event" : "data";
      this.arrows.push({ from: track.locate(other), to: command, tie });
    }
    for (const other of [...new Set([...waiting, ...readers])].slice(0, MOST_ARROWS)) {
      const tie = waiting.includes(other) ? "event" : "data";
      this.arrows.push({ from: command, to: track.locate(other), tie });
    }
    for (const finding of state.trace.findingsAbout(calls.ids[call])) {
      const pair = [finding.other_call, finding.call].map((id) => calls.find(Number(id)));
      if (pair.includes(-1)) continue;
      const [from, to] = pair.map((each) => track.locate(each));
      this.outlined.push(pair[0] === call ? to : from);
      this.arrows.push({ from, to, tie: "finding" });
    }
    this.reveal(this.outlined[0], onHost === undefined);
  }

  /**
   * @param {import("./paint.js").Place} place
   * @param {boolean} mayZoom whether to zoom if the call is too small to see, or too long for the view
   */
  reveal({ row, start, end }, mayZoom) {
    const { painter, scroller } = this;
    const length = painter.to - painter.from;
    this.measure();
    if (mayZoom && end - start < 12 * painter.pixel) this.zoomToSelection(24);
    else if (mayZoom && end - start > length / 2) this.zoomToSelection(3);
    else if (end < painter.from || start > painter.to) this.show(start - length / 2, length);
    const lowest = row.y + RULER_HEIGHT + 2 * ROW_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = Math.max(lowest, Math.min(scroller.scrollTop, row.y - 2 * ROW_HEIGHT));
  }

  /** @param {string} query */
  search(query) {
    const active = Boolean(query.trim());
    this.found = this.layout.tracks.map((track) => {
      const calls = active ? searchCalls(track.trace, query) : [];
      const matches = new Uint8Array(track.trace.calls.count);
      for (const call of calls) matches[call] = 1;
      track.matches = active ? matches : null;
      return calls;
    });
    this.foundAt = -1;
    byId("matches").textContent = active ? counted(this.matchCount(), "match", "matches") : "";
    this.redraw();
  }

  endSearch() {
    /** @type {HTMLInputElement} */ (byId("search")).value = "";
    this.search("");
  }

  matchCount() {
    return this.found.reduce((count, calls) => count + calls.length, 0);
  }

  /** @param {1 | -1} step */
  stepMatch(step) {
    const count = this.matchCount();
    if (!count) return;
    this.foundAt = (Math.max(this.foundAt, step > 0 ? -1 : 0) + step + count) % count;
    byId("matches").textContent = `${whole(this.foundAt + 1)} of ${whole(count)}`;
    let [track, at] = [0, this.foundAt];
    while (at >= this.found[track].length) at -= this.found[track++].length;
    const { trace } = this.layout.tracks[track];
    change({ trace, selection: { call: trace.calls.ids[this.found[track][at]] } }, true);
  }
}

/**
 * The position in a row of the call that is nearest to a time of the timeline, and how far away it is.
 * @param {TimelineRow} row
 * @param {number} time
 */
function nearestIn({ lane, starts, ends }, time) {
  time -= lane.track.offset;
  const next = firstAbove(ends, time);
  const before = next > 0 ? time - ends[next - 1] : Infinity;
  const after = next < starts.length ? starts[next] - time : Infinity;
  return before < after ? { at: next - 1, distance: before } : { at: next, distance: after };
}
