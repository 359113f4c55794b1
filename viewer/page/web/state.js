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
    /** Those of the command that wrote the page, or else those of lint. */
    this.findings = (page.answer && page.answer.findings) || data.lint.findings.rows;
    const ranked = this.summary.rank !== null && page.traces.length > 1;
    const prefix = page.difference ? `${"AB"[index]}: ` : ranked ? `rank ${plain(this.summary.rank)}: ` : "";
    this.label = prefix + plain(data.file);
  }

  /** @param {number} id a call */
  findingsAbout(id) {
    return this.findings.filter((finding) => finding.call === id || finding.other_call === id);
  }

  /**
   * Whether an object is a sub-buffer of another, or an image over it.
   * @param {number} id
   * @param {number} outer
   */
  isWithin(id, outer) {
    for (let object = this.memory.get(id); object && Number(object.parent_id) < object.id; ) {
      if (object.parent_id === outer) return true;
      object = this.memory.get(Number(object.parent_id));
    }
    return false;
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

/** @typedef {(before: State, isStep: boolean) => void} Listener */

/** @type {Listener[]} */
const stateListeners = [];

/** @param {Listener} listener */
export function onChange(listener) {
  stateListeners.push(listener);
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} [isStep] a move to a neighbour, which Back does not undo by itself
 */
export function change(changes, isStep = false) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const listener of stateListeners) listener(before, isStep);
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
