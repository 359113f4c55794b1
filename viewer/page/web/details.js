// The panel that describes the selected call, memory object or kernel.
import { WRITES, nameOf } from "./calls.js";
import { button, card, element, facts, faint, pill } from "./dom.js";
import { findingCard } from "./findings.js";
import { duration, exactSize, instant, plain, size, whole, words } from "./format.js";
import { describeMemory } from "./memory_details.js";
import { previewGallery, previewsWhere } from "./previews.js";
import { programCards } from "./source.js";
import { callLink, change, memoryLink, page, showCall, state, traces } from "./state.js";
import { table } from "./table.js";

const SKIPPED_TITLES = {
  needed: "A copy was needed",
  unknown: "No copy was made",
  not_needed: "No copy was needed",
};

/** @typedef {import("./state.js").Trace} Trace */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{title: string, pills: Child[], columns: Child[][]}} Description */

const MOST_LINKS = 12;
const NO_ROOM = "The page has no room for its arguments: use cltape dump.";

/**
 * @param {Trace} trace
 * @param {number[]} calls
 */
function callLinks(trace, calls) {
  const links = calls.slice(0, MOST_LINKS).map((call) => {
    const id = trace.calls.ids[call];
    return element("div", "", callLink(trace, id, `#${id} ${plain(nameOf(trace.calls.shape(call)))}`));
  });
  const rest = calls.length > MOST_LINKS && `and ${whole(calls.length - MOST_LINKS)} more`;
  return calls.length > 0 && element("div", "", ...links, rest);
}

/**
 * @param {Trace} trace
 * @param {number} call
 */
function timingCard(trace, call) {
  const { entered, returned, queued, submitted, started, finished } = trace.calls;
  const shape = trace.calls.shape(call);
  const note = trace.calls.argumentsNote(call);
  const { awaited, waiting, writers, readers } = trace.calls.dependencies(call);
  /** @type {(from: Float64Array, to: Float64Array) => string} */
  const between = (from, to) => (shape.timed ? duration(to[call] - from[call]) : "");
  const waited = `${between(queued, submitted)} queued, ${between(submitted, started)} submitted`;
  return card(
    "Timing",
    facts([
      ["called", `at ${instant(entered[call])}, on thread ${shape.thread}`],
      ["call site", plain(note && note.site)],
      ["in the call", duration(returned[call] - entered[call])],
      ["waiting", shape.timed && waited],
      ["started", shape.timed && `at ${instant(started[call])}`],
      ["running", shape.queue ? `${between(started, finished) || "not timed"}, on queue ${shape.queue}` : ""],
      ["waits for", callLinks(trace, awaited)],
      ["awaited by", callLinks(trace, waiting)],
      ["data from", callLinks(trace, writers)],
      ["data to", callLinks(trace, readers)],
    ])
  );
}

/** @param {import("./types.js").ArgumentsNote | null} note */
function stackCard(note) {
  if (!note || !note.stack || !note.stack.rows.length) return null;
  const frames = table(
    note.stack.rows,
    [
      { title: "function", value: (frame) => frame.function },
      { title: "at", value: ({ file, line, module }) => (file ? `${file}:${plain(line)}` : module) },
      { title: "language", value: (frame) => frame.language },
    ],
    { batch: 12, omitted: note.stack.omitted }
  );
  return card("Call stack", frames);
}

/** @param {import("./types.js").ArgumentsNote | null} note */
function callArguments(note) {
  if (!note) return faint(NO_ROOM);
  // Long integers become strings, as JSON.parse would round them.
  const exact = note.json.replace(/"(?:[^"\\]|\\.)*"|(\d{16,})/g, (text, long) =>
    long ? `"${long}"` : text
  );
  /** @param {unknown} value */
  const shown = (value) =>
    value === null ? "NULL" : typeof value === "string" ? value : JSON.stringify(value);
  return facts(Object.entries(JSON.parse(exact)).map(([name, value]) => [name, plain(shown(value))]));
}

/**
 * @param {Trace} trace
 * @param {import("./types.js").CommandNote} note
 */
function kernelArguments(trace, { arguments: bound }) {
  if (!bound) return faint(NO_ROOM);
  return table(bound.rows, [
    { title: "name", value: (row) => row.name || `#${row.idx}` },
    { title: "type", value: (row) => row.type },
    { title: "value", value: (row) => row.value, cell: (row) => valueOrLink(trace, row) },
    { title: "access", value: (row) => row.access },
  ]);
}

/**
 * @param {Trace} trace
 * @param {{value?: string, memory?: number}} argument
 */
function valueOrLink(trace, { value, memory }) {
  return memory ? button(plain(value), () => change({ trace, selection: { memory } }), "link") : plain(value);
}

/**
 * @param {Trace} trace
 * @param {import("./types.js").Shape} shape
 * @param {import("./types.js").CommandNote} note
 */
function copyCard(trace, shape, note) {
  /** @type {[string, Child][]} */
  const objects = (shape.touches || []).map(([id, access]) => [
    access & WRITES ? "to" : "from",
    memoryLink(trace, id),
  ]);
  return card(
    "Copy",
    facts([
      ["size", exactSize(shape.bytes || 0)],
      ...objects,
      ["verdict", words(shape.verdict) || "none: the trace has no contents"],
      ["because", plain(note.reason)],
      ["wasted", size(shape.wasted)],
      ["left out", shape.elided ? `${size(shape.elided)}: ${plain(note.proof)}` : ""],
    ])
  );
}

/**
 * @param {Trace} trace
 * @param {number} id
 * @returns {Description}
 */
function describeCall(trace, id) {
  const call = trace.calls.find(id);
  if (call < 0) {
    const advice = faint(`This call is not on the page. To see it: cltape dump TRACE --calls ${id}..${id}`);
    return { title: `#${plain(id)}`, pills: [], columns: [[advice]] };
  }
  const shape = trace.calls.shape(call);
  const note = trace.calls.commandNote(call);
  const gallery = previewGallery(previewsWhere(trace, (preview) => preview.call === id));
  const skipped = Object.entries(SKIPPED_TITLES).map(([need, title]) => {
    const rows = (note.skipped ? note.skipped.rows : []).filter((row) => row.need === need);
    return rows.length > 0 && card(title, ...rows.map(({ reason }) => faint(`◇ ${plain(reason)}`)));
  });
  const problems = [shape.error, shape.failure, shape.queue && !shape.ended ? "not seen to complete" : ""];
  const parameters = card(`Arguments of ${shape.function}`, callArguments(trace.calls.argumentsNote(call)));
  const build = trace.data.programs.rows.find((program) => program.call_id === id);
  const programs = programCards(trace, build ? build.id : shape.program, shape.kernel);
  const contents = gallery && card("Contents", gallery);
  return {
    title: `#${id} ${plain(nameOf(shape))}`,
    pills: [
      ...problems.map((problem) => problem && pill(problem, true)),
      shape.verdict && pill(words(shape.verdict), Boolean(shape.wasted)),
      Boolean(shape.elided) && pill("left out"),
    ],
    columns: [
      [
        ...trace.findingsAbout(id).map((finding) => findingCard(trace, finding)),
        shape.copy && copyCard(trace, shape, note),
        timingCard(trace, call),
        stackCard(trace.calls.argumentsNote(call)),
        shape.kernel && parameters,
      ],
      shape.kernel
        ? [card("Kernel arguments", kernelArguments(trace, note)), contents, ...skipped]
        : [parameters],
      shape.kernel ? programs : [...programs, contents],
    ],
  };
}

/**
 * @param {Trace} trace
 * @param {string} kernel
 * @param {?number} [from] its program, where several have a kernel of this name
 * @returns {Description}
 */
function describeKernel(trace, kernel, from) {
  const { calls } = trace;
  const launches = calls.where((shape) => shape.kernel === kernel && (!from || shape.program === from));
  /** @param {number} call */
  const took = (call) => (calls.shape(call).timed ? calls.finished[call] - calls.started[call] : undefined);
  const slowest = table(
    launches.slice().sort((a, b) => (took(b) || 0) - (took(a) || 0)),
    [
      { title: "call", value: (call) => calls.ids[call], format: String },
      { title: "started", value: (call) => calls.started[call], format: instant },
      { title: "took", value: took, format: duration },
    ],
    { open: (call) => showCall(trace, calls.ids[call]), batch: 8 }
  );
  const program = launches.length ? calls.shape(launches[0]).program : undefined;
  return {
    title: plain(kernel),
    pills: [],
    columns: [[card("Launches, slowest first", slowest)], programCards(trace, program, kernel)],
  };
}

/** The contents of the panel. Something must be selected. */
export function detailsPanel() {
  const { call, memory, kernel = "", program } = state.selection || {};
  const { trace } = state;
  const { title, pills, columns } = call
    ? describeCall(trace, call)
    : memory
    ? describeMemory(trace, memory)
    : describeKernel(trace, kernel, program);
  const close = button("Close", () => change({ selection: null }));
  const side = page.difference && pill("AB"[traces.indexOf(trace)]);
  const filled = columns.filter((cards) => cards.some(Boolean));
  return [
    element("div", "heading", side, element("h2", "", title), ...pills, element("span", "gap"), close),
    element("div", "parts", ...filled.map((cards) => element("div", "column", ...cards))),
  ];
}
