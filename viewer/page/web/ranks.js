// Several traces side by side: which one the others wait for.
import { bar, card, element, faint, legend, pill, tile } from "./dom.js";
import { duration, highest, percent, plain, size, sum, whole } from "./format.js";
import { endedBadly } from "./overview.js";
import { change, traces } from "./state.js";
import { table } from "./table.js";

/**
 * How a time varies over the traces that have it.
 * @param {string} name
 * @param {(trace: import("./state.js").Trace) => number | null | undefined} timeOf
 */
function spread(name, timeOf) {
  const timed = traces.filter((trace) => typeof timeOf(trace) === "number");
  const times = timed.map((trace) => Number(timeOf(trace)));
  const most = Math.max(...times);
  const mean = sum(times, Number) / times.length;
  const slowest = timed[times.indexOf(most)];
  return { name, least: Math.min(...times), mean, most, excess: mean > 0 ? most / mean - 1 : 0, slowest };
}

/** @param {import("./state.js").Trace} trace */
function isTimed({ summary }) {
  return Boolean(summary.kernel_ns || summary.copy_ns);
}

function ranksTable() {
  const longest = highest(traces, ({ summary }) => Number(summary.kernel_ns) + Number(summary.copy_ns));
  return table(
    traces,
    [
      { title: "trace", value: (trace) => trace.label },
      {
        title: "ended",
        value: ({ summary }) => summary.ending,
        cell: ({ summary }) => (endedBadly(summary) ? pill(plain(summary.ending), true) : "normally"),
      },
      {
        title: "errors",
        value: ({ summary }) => sum(summary.errors.rows, (row) => row.count),
        format: whole,
      },
      { title: "launches", value: ({ summary }) => summary.launches, format: whole },
      { title: "wasted", value: ({ summary }) => summary.wasted_bytes, format: size },
      { title: "time", value: ({ summary }) => summary.wall_ns, format: duration },
      { title: "in kernels", value: ({ summary }) => summary.kernel_ns, format: duration },
      { title: "in copies", value: ({ summary }) => summary.copy_ns, format: duration },
      {
        title: "device time",
        value: ({ summary }) => Number(summary.kernel_ns) + Number(summary.copy_ns),
        format: duration,
        cell: ({ summary }) =>
          bar(
            [
              ["launch", Number(summary.kernel_ns)],
              ["to_device", Number(summary.copy_ns)],
            ],
            longest
          ),
      },
    ],
    { open: (trace) => change({ trace, view: "overview", selection: null }) }
  );
}

export function ranksView() {
  const totals = [
    spread("Time", ({ summary }) => summary.wall_ns),
    spread("In kernels", ({ summary }) => summary.kernel_ns),
    spread("In copies", ({ summary }) => summary.copy_ns),
  ];
  /** @param {{kernel: string, program: ?number}} row */
  const nameOf = ({ kernel, program }) => `${kernel} (program ${plain(program)})`;
  const names = new Set(traces.flatMap(({ summary }) => summary.kernels.rows.map(nameOf)));
  const kernels = [...names].map((name) =>
    spread(name, (trace) =>
      isTimed(trace)
        ? sum(trace.summary.kernels.rows, (row) => (nameOf(row) === name ? row.total_ns : 0))
        : null
    )
  );
  const untimed = traces.filter((trace) => !isTimed(trace)).map((trace) => trace.label);
  const byKernel = table(
    kernels.filter((row) => row.slowest).sort((a, b) => b.most - b.mean - (a.most - a.mean)),
    [
      { title: "kernel", value: (row) => row.name },
      { title: "least", value: (row) => row.least, format: duration },
      { title: "mean", value: (row) => row.mean, format: duration },
      { title: "most", value: (row) => row.most, format: duration },
      { title: "over the mean", value: (row) => row.excess, format: (excess) => percent(excess, 1) },
      { title: "slowest", value: (row) => row.slowest.label },
    ]
  );
  const known = totals.filter((total) => total.slowest);
  const figures = known.map(({ name, excess, most, slowest }) =>
    tile(
      `${name}: the slowest over the mean`,
      `+${percent(excess, 1)}`,
      `${slowest.label}, ${duration(most)}`,
      excess > 0.2
    )
  );
  return [
    element("div", "tiles", ...figures),
    card(
      "Traces",
      ranksTable(),
      legend([
        ["launch", "kernels"],
        ["to_device", "copies"],
      ])
    ),
    card(
      "Imbalance by kernel",
      byKernel,
      untimed.length > 0 && faint(`Left out, for lack of device timings: ${untimed.join(", ")}.`)
    ),
  ];
}
