// What lint finds in a trace, and the answer of the command that wrote the page: sanitize, explain or watch.
import { card, element, facts, faint } from "./dom.js";
import { counted, plain } from "./format.js";
import { sourceAtLine } from "./source.js";
import { callLink, page } from "./state.js";
import { table } from "./table.js";

/** @typedef {import("./state.js").Trace} Trace */
/** @typedef {import("./types.js").Answer} Answer */

/** @param {unknown} value */
function shownValue(value) {
  return Array.isArray(value) ? `(${value.join(", ")})` : String(value);
}

/**
 * "0.5, from a = 1, b = 2"
 * @param {unknown} value
 * @param {Record<string, unknown>} operands
 */
function withOperands(value, operands) {
  const names = Object.entries(operands).map(([name, each]) => `${name} = ${shownValue(each)}`);
  if (value === null) return "does not run this";
  return [shownValue(value), names.join(", ")].filter(Boolean).join(", from ");
}

/**
 * @param {Trace} trace
 * @param {import("./types.js").Finding} finding
 */
export function findingCard(trace, finding) {
  /** @type {(call: ?number, file: ?string, line: ?number) => import("./dom.js").Child} */
  const place = (call, file, line) =>
    Boolean(call) &&
    element("span", "", callLink(trace, call), file ? ` at ${plain(file)}:${plain(line)}` : "");
  return card(
    `${plain(finding.severity)}: ${plain(finding.rule)}`,
    element("p", finding.severity === "error" ? "alarm" : "", plain(finding.message)),
    facts([
      ["call", place(finding.call, finding.file, finding.line)],
      ["other call", place(finding.other_call, finding.other_file, finding.other_line)],
      ["happens", finding.count > 1 && counted(finding.count, "time")],
      ["fix", plain(finding.fix)],
    ]),
    sourceAtLine(trace, finding)
  );
}

/**
 * @param {Trace} trace
 * @param {Answer} answer
 */
function causeCard(trace, answer) {
  return card(
    answer.cause ? `Cause: ${plain(answer.cause)}` : "No cause",
    element("p", answer.cause ? "alarm" : "", plain(answer.message)),
    facts([
      ["verdict", plain(answer.verdict)],
      ["blame", plain(answer.blame)],
      ["launch", callLink(trace, answer.launch)],
      ["kernel", plain(answer.kernel)],
      ["next", plain(answer.fix)],
    ]),
    !answer.first_difference && sourceAtLine(trace, answer)
  );
}

/**
 * @param {Trace} trace
 * @param {import("./types.js").Parting} parting
 */
function partingCard(trace, parting) {
  return card(
    `Where the values of work-item ${parting.work_item.join(", ")} part: ${plain(parting.name)}`,
    facts([
      ["reference", withOperands(parting.reference, parting.reference_operands)],
      ["tested", withOperands(parting.tested, parting.tested_operands)],
      ["note", plain(parting.message)],
    ]),
    sourceAtLine(trace, parting)
  );
}

/** @param {NonNullable<Answer["experiments"]>} experiments */
function experimentsCard(experiments) {
  return card(
    "Experiments on the difference",
    table(experiments, [
      { title: "outcome", value: (row) => row.outcome },
      { title: "change", value: (row) => row.change },
      { title: "note", value: (row) => row.note },
    ])
  );
}

/** @param {NonNullable<Answer["steps"]>} steps */
function stepsCard(steps) {
  return card(
    "Steps",
    table(steps, [
      { title: "line", value: (row) => row.source_line, format: plain },
      { title: "source", value: (row) => row.source_text },
      { title: "name", value: (row) => row.name },
      { title: "value", value: (row) => withOperands(row.value, row.operands) },
    ])
  );
}

/** @param {Trace} trace */
export function findingsView(trace) {
  const { answer } = page;
  const { lint } = trace.data;
  const { findings } = trace;
  const remarks = [...((answer && answer.notes) || []), ...((answer && answer.unchecked) || [])];
  return [
    answer && answer.experiments && causeCard(trace, answer),
    answer && answer.first_difference && partingCard(trace, answer.first_difference),
    answer && answer.experiments && answer.experiments.length > 0 && experimentsCard(answer.experiments),
    answer && answer.steps && stepsCard(answer.steps),
    answer && answer.cut && faint("The log was full, and is cut."),
    ...findings.map((finding) => findingCard(trace, finding)),
    !findings.length && card("Findings", faint("There is none.")),
    findings === lint.findings.rows &&
      lint.findings.omitted > 0 &&
      faint(`The page has no room for ${counted(lint.findings.omitted, "more finding")}: use cltape lint.`),
    remarks.length > 0 && card("Not covered", ...remarks.map((text) => faint(plain(text)))),
  ];
}
