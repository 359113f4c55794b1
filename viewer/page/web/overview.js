// The first view: how the run ended, what went wrong, where the time went and what was wasted.
import { bar, card, element, facts, faint, legend, tile } from "./dom.js";
import { counted, duration, percent, plain, size, sum, whole, words } from "./format.js";
import { callLink, page, showCall } from "./state.js";
import { table } from "./table.js";
import { kernelTable, wasteTable } from "./tables.js";

/** @typedef {import("./state.js").Trace} Trace */

/** @param {import("./types.js").Summary} summary */
export function endedBadly({ ended, exit_status: status }) {
  return ended !== "exit" || Boolean(status);
}

/** @param {Trace} trace */
export function ending({ summary, data }) {
  return plain(summary.ending) + (summary.ended !== "exit" && data.signal ? ` (${data.signal})` : "");
}

/** @param {Trace} trace */
function lastCall(trace) {
  const { calls } = trace;
  if (trace.summary.ended === "exit" || !calls.count) return null;
  const id = calls.ids[calls.count - 1];
  const link = callLink(trace, id, `#${id} ${plain(calls.shape(calls.count - 1).function)}`);
  return element("p", "faint", "last call: ", link);
}

/** @param {Trace} trace */
function deviceCard(trace) {
  const { summary } = trace;
  if (!summary.kernel_ns && !summary.copy_ns)
    return card("Devices", faint("The trace has no device timings."));
  /** @type {[string, number, string][]} */
  const parts = [["launch", Number(summary.kernel_ns), "kernels"]];
  for (const { direction, total_ns: time } of summary.transfers.rows) {
    parts.push([plain(direction), Number(time), `copies ${words(direction)}`]);
  }
  const total = sum(parts, ([, time]) => time);
  const shown = parts.filter(([, time]) => time > 0);
  const pauses = table(
    summary.idle.rows,
    [
      { title: "pause", value: (row) => row.ns, format: duration },
      { title: "of that", value: (row) => row.cause_ns, format: duration },
      { title: "cause", value: (row) => row.text },
      { title: "function", value: (row) => row.function },
      { title: "at", value: (row) => row.site },
    ],
    { open: (row) => showCall(trace, Number(row.call)) }
  );
  return card(
    "What the devices did meanwhile",
    bar(
      shown.map(([className, time]) => [className, time]),
      Math.max(total, summary.wall_ns)
    ),
    legend(
      shown.map(([className, time, label]) => [
        className,
        `${label}: ${duration(time)} (${percent(time, summary.wall_ns)})`,
      ])
    ),
    total > 1.01 * summary.wall_ns &&
      faint("Commands ran side by side, so they add up to more than the run."),
    summary.idle.rows.length > 0 && faint("The longest pauses, in which no device had a command:"),
    summary.idle.rows.length > 0 && pauses
  );
}

/** @param {Trace} trace */
function accountCard({ summary }) {
  /** @type {Record<string, string>} */
  const classes = { builds: "build", waiting: "wait", other_calls: "other", program: "on_device" };
  const { rows } = summary.time_account;
  return (
    rows.length > 0 &&
    card(
      `Where the ${duration(summary.wall_ns)} from the first call to the last went`,
      bar(
        rows.map(({ use, ns }) => [classes[use], ns]),
        summary.wall_ns
      ),
      legend(
        rows.map(({ use, text, ns }) => [
          classes[use],
          `${text}: ${duration(ns)} (${percent(ns, summary.wall_ns)})`,
        ])
      )
    )
  );
}

/** @param {Trace} trace */
function tiles(trace) {
  const { summary, data } = trace;
  const errors = sum(summary.errors.rows, (row) => row.count);
  const leaks = sum(summary.leaks.rows, (row) => row.count);
  const leaked = sum(summary.leaks.rows, (row) => row.bytes);
  const wasted = summary.wasted_bytes;
  const how = summary.ended !== "exit" ? "Abruptly" : summary.exit_status ? "Failed" : "Normally";
  const cost = data.waste.wasted_ns ? `, costing ${duration(data.waste.wasted_ns)}` : "";
  const share =
    wasted === null ? "no contents were recorded" : `${percent(wasted, summary.copied_bytes)} of all copied`;
  const ended = tile("Ended", how, ending(trace), endedBadly(summary));
  ended.append(lastCall(trace) || "");
  return element(
    "div",
    "tiles",
    ended,
    tile(
      "Errors",
      whole(errors) + (summary.errors.omitted ? "+" : ""),
      `in ${counted(summary.calls, "call")}`,
      errors > 0
    ),
    tile(
      "Leaks",
      whole(leaks),
      leaked ? `${size(leaked)} never released` : "objects never released",
      leaks > 0
    ),
    tile("In kernels", duration(summary.kernel_ns) || "–", counted(summary.launches, "launch", "launches")),
    tile("In copies", duration(summary.copy_ns) || "–", `${size(summary.copied_bytes)} copied`),
    tile("Wasted", size(wasted) || "–", share + cost, Boolean(wasted))
  );
}

/** @param {Trace} trace */
function problemsCard(trace) {
  const { never_returned: stuck, in_flight: running, errors, gaps, leaks } = trace.summary;
  /** @type {(what: string, call: number, count: number, detail: unknown) => Record<string, any>} */
  const problem = (what, call, count, detail) => ({ what, call, count, detail });
  const problems = [
    ...stuck.rows.map((row) => problem("never returned", row.call, 1, row.text || row.function)),
    ...errors.rows.map((row) =>
      problem("error", row.first_call, row.count, `${row.function}: ${row.status}`)
    ),
    ...gaps.rows.map((row) => problem("not recorded", row.first_call, row.count, row.reason)),
    ...running.rows.map((row) => problem("still in flight", row.call, 1, row.kernel || row.function)),
    ...leaks.rows.map((row) =>
      problem(
        "never released",
        row.first_call,
        row.count,
        [row.kind, size(row.bytes)].filter(Boolean).join(", ")
      )
    ),
  ];
  const list = table(
    problems,
    [
      { title: "problem", value: (row) => row.what, cell: (row) => element("b", "alarm", row.what) },
      { title: "what", value: (row) => row.detail },
      { title: "count", value: (row) => row.count, format: whole },
      { title: "first call", value: (row) => row.call, format: plain },
    ],
    {
      open: (row) => showCall(trace, row.call),
      batch: 10,
      omitted: sum([stuck, running, errors, gaps, leaks], (rows) => rows.omitted),
    }
  );
  return problems.length > 0 && card("Problems", list);
}

/** @param {Trace} trace */
function regionsCard(trace) {
  const { rows, omitted } = trace.summary.regions;
  const regions = table(
    rows,
    [
      { title: "mark", value: (row) => row.mark },
      { title: "time", value: (row) => row.wall_ns, format: duration },
      { title: "launches", value: (row) => row.launches, format: whole },
      { title: "in kernels", value: (row) => row.kernel_ns, format: duration },
      { title: "in copies", value: (row) => row.copy_ns, format: duration },
      { title: "wasted", value: (row) => row.wasted_bytes, format: size },
    ],
    { batch: 10, omitted }
  );
  return rows.length > 0 && card("Named regions", regions);
}

/** @param {Trace} trace */
export function overviewView(trace) {
  const { summary } = trace;
  const run = facts([
    ["command", element("code", "", plain(summary.command))],
    ["trace", plain(trace.data.file)],
    ["device", plain(summary.device)],
    ["host", plain(summary.host)],
    ["rank", plain(summary.rank)],
    ["options", plain(summary.options)],
    ["made by", plain(summary.derived)],
    ["starts at", summary.checkpoint ? `a checkpoint, call ${summary.checkpoint}` : ""],
    ["page", `cltape ${page.version}`],
  ]);
  return [
    tiles(trace),
    problemsCard(trace),
    accountCard(trace),
    deviceCard(trace),
    element(
      "div",
      "cards",
      card("Costliest waste", wasteTable(trace, 3)),
      card("Kernels", kernelTable(trace, 8))
    ),
    regionsCard(trace),
    card("Run", run),
  ];
}
