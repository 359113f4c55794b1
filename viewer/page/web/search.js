import { words } from "./format.js";

/**
 * Which calls of a trace match: "#12" is one call, "buffer 3" those that name or touch it, and anything
 * else is looked for in names, statuses, verdicts and the values of arguments, in any letter case.
 * @param {import("./state.js").Trace} trace
 * @param {string} query
 * @returns {number[]}
 */
export function searchCalls(trace, query) {
  const calls = trace.calls;
  const wanted = words(query).trim().toLowerCase();
  if (/^#\d+$/.test(wanted)) return [calls.find(Number(wanted.slice(1)))].filter((call) => call >= 0);
  const [, kind, number] = /^(.*?)\s*(\d+)$/.exec(wanted) || [];
  const id = Number(number);
  const object = trace.memory.get(id);
  if (object && ["memory", words(object.kind)].includes(kind)) {
    /** @type {(other: number) => boolean} */
    const isPart = (other) => other === id || trace.isWithin(other, id);
    return calls.where(({ touches = [], names = [] }) =>
      [...touches.map(([one]) => one), ...names].some(isPart)
    );
  }

  /** @param {unknown[]} texts */
  const holds = (texts) => texts.some((text) => words(text).toLowerCase().includes(wanted));
  const inShape = calls.remembering((/** @type {import("./types.js").Shape} */ shape) =>
    holds([
      ...[shape.function, shape.kernel, shape.mark, shape.error, shape.failure, shape.verdict],
      ...[
        shape.wasted && "wasted",
        shape.elided && "elided",
        (shape.error || shape.failure) && "error",
      ].filter(Boolean),
    ])
  );
  const inArguments = calls.remembering(({ json = "" }) => holds([json.replace(/"\w+":/g, "")]));
  const inCommand = calls.remembering((/** @type {import("./types.js").CommandNote} */ note) =>
    holds([
      ...(note.arguments ? note.arguments.rows.map((argument) => argument.value) : []),
      ...(note.skipped ? note.skipped.rows.map((copy) => copy.kind) : []),
    ])
  );
  const found = [];
  for (let i = 0; i < calls.count; i++) {
    if (inShape(calls.shapes[i]) || inArguments(calls.argumentNotes[i]) || inCommand(calls.commandNotes[i])) {
      found.push(i);
    }
  }
  return found;
}
