// The page's data, and what the user has chosen. Views draw themselves again when that changes.
import { Calls } from "./calls.js";
import { button, byId } from "./dom.js";
import { plain } from "./format.js";

/** @type {import("./types.js").Page} */
export const page = JSON.parse(String(byId("data").textContent));

export class Trace {
  /**
   * @param {import("./types.js").TraceData} data
   * @param {number} index
   */
  constructor(data, index) {
    this.data = data;
    this.summary = data.summary;
    this.calls = new Calls(data.timeline, page.notes);
    this.memory = new Map(data.memory.rows.map((object) => [object.id, object]));
    const ranked = this.summary.rank !== null && page.traces.length > 1;
    const prefix = page.difference ? `${"AB"[index]}: ` : ranked ? `rank ${plain(this.summary.rank)}: ` : "";
    this.label = prefix + plain(data.file);
  }

  /**
   * "buffer 7"
   * @param {number} id
   */
  memoryName(id) {
    const object = this.memory.get(id);
    return `${plain(object && object.kind) || "memory"} ${plain(id)}`;
  }
}

export const traces = page.traces.map((data, index) => new Trace(data, index));

/**
 * @typedef {object} State
 * @property {string} view
 * @property {Trace} trace
 * @property {{call?: number, onHost?: boolean, memory?: number, kernel?: string, program?: ?number} | null}
 *   selection a call by its id, a memory object or a kernel, of that trace
 */

/** @type {State} */
export const state = { view: "", trace: traces[0], selection: null };

/** @type {((before: State) => void)[]} */
const stateListeners = [];

/** @param {(before: State) => void} listener */
export function onChange(listener) {
  stateListeners.push(listener);
}

/** @param {Partial<State>} changes */
export function change(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const listener of stateListeners) listener(before);
}

/** The index of the selected call, or -1. */
export function selectedCall() {
  const id = state.selection && state.selection.call;
  return id ? state.trace.calls.find(id) : -1;
}

/**
 * @param {Trace} trace
 * @param {number} id
 */
export function showCall(trace, id) {
  change({ view: "timeline", trace, selection: { call: id } });
}

/**
 * @param {Trace} trace
 * @param {number | null | undefined} id
 * @param {string} [label]
 */
export function callLink(trace, id, label = `#${plain(id)}`) {
  return id ? button(label, () => showCall(trace, id), "link") : "";
}

/**
 * @param {Trace} trace
 * @param {number | null | undefined} id
 */
export function memoryLink(trace, id) {
  return id ? button(trace.memoryName(id), () => change({ trace, selection: { memory: id } }), "link") : "";
}
