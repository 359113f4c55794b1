// Lays the calls out: a lane for each thread and queue, under a heading for each trace and device.
import { plain } from "./format.js";
import { Packed } from "./packed.js";
import { page, traces } from "./state.js";

/** @typedef {import("./state.js").Trace} Trace */

export const ROW_HEIGHT = 22;
export const MARK_HEIGHT = 11;
const HEADING_HEIGHT = 22;
const COUNTER_HEIGHT = 40;
const MOST_ROWS = 8;

/** Calls that follow one another without overlap, in the order of time. */
export class Row {
  /**
   * @param {Lane} lane
   * @param {number} y
   */
  constructor(lane, y) {
    this.lane = lane;
    this.y = y;
    /** @type {number[]} */
    this.calls = [];
    /** @type {number[]} */
    this.starts = [];
    /** @type {number[]} */
    this.ends = [];
    /** How long the calls before each one took. */
    this.busy = [0];
  }

  /**
   * @param {number} call
   * @param {number} start
   * @param {number} end
   */
  add(call, start, end) {
    const count = this.calls.length;
    this.calls.push(call);
    this.starts.push(start);
    this.ends.push(count ? Math.max(end, this.ends[count - 1]) : end);
    this.busy.push(this.busy[count] + end - start);
  }
}

export class Lane {
  /**
   * @param {Track} track
   * @param {"heading" | "thread" | "queue" | "counter"} type
   * @param {string} label
   * @param {number} depth
   * @param {number} y
   */
  constructor(track, type, label, depth, y) {
    this.track = track;
    this.type = type;
    this.label = label;
    this.depth = depth;
    this.y = y;
    this.height = type === "counter" ? COUNTER_HEIGHT : HEADING_HEIGHT;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {import("./types.js").Run[]} */
    this.runs = [];
    /** @type {Record<"elided" | "wasted" | "finding" | "error", number[]>} when the marked calls start */
    this.marks = { elided: [], wasted: [], finding: [], error: [] };
  }

  /** @param {number[]} members */
  place(members) {
    const calls = this.track.trace.calls;
    const onHost = this.type === "thread";
    const [starts, ends] = onHost ? [calls.entered, calls.returned] : [calls.started, calls.finished];
    const grave = this.track.trace.findings.filter((finding) => finding.severity !== "note");
    const accused = new Set(grave.flatMap((finding) => [finding.call, finding.other_call]));
    const rowOf = onHost ? this.track.hostRows : this.track.deviceRows;
    for (const call of members.sort((a, b) => starts[a] - starts[b])) {
      const start = starts[call];
      const row = this.freeRow(start);
      row.add(call, start, ends[call]);
      rowOf[call] = row;
      const shape = calls.shape(call);
      if (onHost ? shape.error : shape.failure) this.marks.error.push(start);
      else if (onHost && shape.queue) continue;
      else if (accused.has(calls.ids[call])) this.marks.finding.push(start);
      else if (shape.elided) this.marks.elided.push(start);
      else if (shape.wasted) this.marks.wasted.push(start);
    }
    this.height = MARK_HEIGHT + Math.max(1, this.rows.length) * ROW_HEIGHT + 4;
  }

  /** @param {number} time */
  freeRow(time) {
    for (const row of this.rows) if (row.ends[row.ends.length - 1] <= time) return row;
    if (this.rows.length < MOST_ROWS) {
      this.rows.push(new Row(this, this.y + MARK_HEIGHT + this.rows.length * ROW_HEIGHT));
    }
    return this.rows[this.rows.length - 1];
  }
}

/** One trace on the timeline. */
export class Track {
  /**
   * @param {Trace} trace
   * @param {number} offset from the trace's times to the timeline's
   */
  constructor(trace, offset) {
    this.trace = trace;
    this.offset = offset;
    /** @type {Row[]} by call */
    this.hostRows = new Array(trace.calls.count);
    /** @type {(Row | undefined)[]} */
    this.deviceRows = new Array(trace.calls.count);
    /** @type {Uint8Array | null} whether each call matches the search */
    this.matches = null;
    /** @type {number[]} */
    this.memoryTimes = [];
    /** @type {number[]} */
    this.memoryBytes = [];
    const packed = new Packed(trace.data.timeline.memoryInUse);
    for (let time = 0; packed.more(); ) {
      this.memoryTimes.push((time += packed.next()));
      this.memoryBytes.push(packed.next());
    }
    this.memoryPeak = this.memoryBytes.reduce((peak, bytes) => Math.max(peak, bytes), 0);
  }

  /**
   * Where a call is drawn: its command if it has one, unless `onHost`.
   * @param {number} call
   * @param {boolean} [onHost]
   */
  locate(call, onHost = false) {
    const calls = this.trace.calls;
    const row = !onHost && this.deviceRows[call];
    const [start, end] = row ? [calls.started, calls.finished] : [calls.entered, calls.returned];
    return {
      row: row || this.hostRows[call],
      start: start[call] + this.offset,
      end: end[call] + this.offset,
    };
  }
}

/**
 * The calls and runs of each thread, or of each queue.
 * @param {Trace} trace
 * @param {"thread" | "queue"} type
 */
function membersBy(trace, type) {
  /** @type {Map<number, {calls: number[], runs: import("./types.js").Run[]}>} */
  const groups = new Map();
  /** @param {number} key */
  const group = (key) => {
    let found = groups.get(key);
    if (!found) groups.set(key, (found = { calls: [], runs: [] }));
    return found;
  };
  for (let call = 0; call < trace.calls.count; call++) {
    const key = trace.calls.shape(call)[type];
    if (key !== undefined) group(key).calls.push(call);
  }
  for (const run of trace.data.timeline.runs) if (type in run) group(Number(run[type])).runs.push(run);
  return groups;
}

/**
 * The ranks of a job keep their distance by the wall clock. The first calls of other traces line up.
 * @param {Trace} trace
 */
function offsetOf(trace) {
  const clocks = traces.map(({ summary, data }) => (summary.rank === null ? NaN : Number(data.startUnixNs)));
  if (!page.difference && clocks.every(Number.isFinite))
    return clocks[traces.indexOf(trace)] - Math.min(...clocks);
  return traces.length > 1 ? -trace.calls.start : 0;
}

export class Layout {
  constructor() {
    /** @type {Lane[]} */
    this.lanes = [];
    this.height = 0;
    this.tracks = traces.map((trace) => new Track(trace, offsetOf(trace)));
    this.start = Infinity;
    this.end = 0;
    for (const track of this.tracks) {
      this.start = Math.min(this.start, track.offset + track.trace.calls.start);
      this.end = Math.max(this.end, track.offset + track.trace.calls.end, this.start + 1000);
      this.addTrack(track);
    }
    this.rows = this.lanes.flatMap((lane) => lane.rows);
  }

  /** @param {Trace} trace */
  trackOf(trace) {
    return this.tracks[traces.indexOf(trace)];
  }

  /**
   * @param {Track} track
   * @param {Lane["type"]} type
   * @param {string} label
   * @param {number} depth
   * @param {{calls: number[], runs: import("./types.js").Run[]}} [members]
   */
  addLane(track, type, label, depth, members) {
    const lane = new Lane(track, type, label, depth, this.height);
    if (members) {
      lane.place(members.calls);
      lane.runs = members.runs;
    }
    this.lanes.push(lane);
    this.height += lane.height;
  }

  /** @param {Track} track */
  addTrack(track) {
    const trace = track.trace;
    this.addLane(track, "heading", traces.length > 1 ? trace.label : "Host", 0);
    for (const [thread, members] of membersBy(trace, "thread")) {
      this.addLane(track, "thread", `thread ${thread}`, 1, members);
    }
    if (track.memoryPeak) this.addLane(track, "counter", "device memory", 1);

    const deviceOf = new Map(trace.data.queues.rows.map((queue) => [queue.id, queue.device]));
    const queues = [...membersBy(trace, "queue")].map(([id, members]) => ({
      id,
      members,
      path: devicePath(trace, deviceOf.get(id)),
    }));
    const order = new Intl.Collator("en", { numeric: true });
    queues.sort((a, b) => order.compare(a.path.join(" / "), b.path.join(" / ")) || a.id - b.id);
    const indent = traces.length > 1 ? 1 : 0;
    /** @type {string[]} */
    let shown = [];
    for (const { id, members, path } of queues) {
      path.forEach((name, depth) => {
        if (name !== shown[depth]) this.addLane(track, "heading", name, indent + depth);
      });
      shown = path;
      this.addLane(track, "queue", `queue ${id}`, indent + path.length, members);
    }
  }
}

/**
 * The headings from a root device down to this one.
 * @param {Trace} trace
 * @param {number | undefined} id
 */
function devicePath(trace, id) {
  const path = [];
  for (let depth = 0; id !== undefined && depth < MOST_ROWS; depth++) {
    const device = trace.data.devices.rows.find((row) => row.id === id);
    if (!device) break;
    path.unshift(
      device.parent_id === undefined
        ? `Device ${plain(id)}: ${plain(device.name)}`
        : `Sub-device ${plain(id)}: ${plain(device.compute_units)} of its compute units`
    );
    id = device.parent_id;
  }
  return path.length ? path : ["Unknown device"];
}
