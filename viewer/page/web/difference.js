// Two traces of the same calls: the first difference, where in memory it lies, and time by kernel.
import { mapFigure } from "./difference_map.js";
import { bar, card, element, facts, faint, legend, tile } from "./dom.js";
import { about, duration, highest, percent, plain, sum, whole, words } from "./format.js";
import { previewFigure } from "./previews.js";
import { callLink, memoryLink, page, traces } from "./state.js";
import { table } from "./table.js";

/** @typedef {import("./types.js").Difference} Difference */
/** @typedef {import("./types.js").FirstDifference} FirstDifference */

/** @type {Record<string, string>} */
const VERDICT_TITLES = { match: "Match", differ: "Differ", incomplete: "Incomplete" };

/** @param {FirstDifference} first */
function whereCard(first) {
  const previews = traces.map(({ data }) =>
    data.previews.rows.find(({ call, memory }) => call === first.call && memory === first.memory)
  );
  const figures = previews.map((preview, i) => preview && previewFigure(traces[i], preview));
  return (
    page.map && card("Where they differ", element("div", "previews compact", mapFigure(page.map), ...figures))
  );
}

/** @param {FirstDifference} first */
function firstCards(first) {
  const [a] = traces;
  const error = first.max_absolute_error;
  const ulp = /float|double|half/.test(String(first.type)) ? ` (${whole(first.max_ulp_error)} ulp)` : "";
  const certainty = first.in_snapshot
    ? "the first whose output differs"
    : "the last that could write these bytes";
  const launch = callLink(a, first.launch, `#${first.launch} ${plain(first.kernel)}`);
  const known = facts([
    ["launch", launch && element("span", "", launch, first.count ? `, ${certainty}` : "")],
    ["seen at", callLink(a, first.call)],
    ["in", memoryLink(a, first.memory)],
    ["argument", plain(first.argument_name)],
    ["cause", plain(first.message) || words(first.cause)],
    [
      "numbers",
      first.count ? `${whole(first.count)} of ${whole(first.out_of)} differ, as ${first.type}` : "",
    ],
    ["largest error", error === null ? "NaN or infinity" : error ? `${about(error)}${ulp}` : ""],
  ]);
  const hint =
    first.count && !first.in_snapshot
      ? faint("With --snapshots, the traces tell which launch went wrong first.")
      : "";
  return element("div", "cards", card("First difference", known, hint), whereCard(first));
}

/** @param {NonNullable<FirstDifference["samples"]>} rows */
function samplesCard(rows) {
  const samples = table(rows, [
    { title: "element", value: (row) => row.element, format: whole },
    { title: "lane", value: (row) => row.lane, format: whole },
    { title: "at", value: (row) => (row.coordinates || []).join(", ") },
    { title: "A", value: (row) => row.reference, format: plain },
    { title: "B", value: (row) => row.tested, format: plain },
  ]);
  return card("First values that differ", samples);
}

/** @param {Difference} difference */
function remarksCard({ parting, reasons, failures }) {
  const sides = parting ? [parting.a, parting.b] : [];
  const lines = [
    ...[...failures.rows, ...reasons.rows].map((text) => element("p", "", plain(text))),
    ...sides.map(({ call, text }, i) =>
      element(
        "p",
        "",
        `${"AB"[i]}: `,
        callLink(traces[i], call),
        " ",
        element("code", "", plain(text) || "no more commands")
      )
    ),
  ];
  return lines.length > 0 && card(parting ? "The traces part" : "Remarks", ...lines);
}

/** @param {Difference} difference */
function timesCard({ kernel_times: { rows, omitted }, kernel_times_note: note }) {
  const longest = highest(rows, ({ a, b }) => Math.max(Number(a.total_ns), Number(b.total_ns)));
  const times = table(
    rows,
    [
      { title: "kernel", value: (row) => row.kernel },
      { title: "program", value: ({ a, b }) => a.program || b.program, format: plain },
      { title: "launches in A", value: ({ a }) => a.launches, format: whole },
      { title: "in B", value: ({ b }) => b.launches, format: whole },
      { title: "time in A", value: ({ a }) => a.total_ns, format: duration },
      { title: "in B", value: ({ b }) => b.total_ns, format: duration },
      { title: "B / A", value: ({ a, b }) => ratio(a.total_ns, b.total_ns), format: multiple },
      {
        title: "A above B",
        value: ({ a }) => a.total_ns,
        format: duration,
        cell: ({ a, b }) =>
          element(
            "div",
            "",
            bar([["launch", Number(a.total_ns)]], longest),
            bar([["to_device", Number(b.total_ns)]], longest)
          ),
      },
    ],
    { omitted }
  );
  return card(
    "Time by kernel",
    times,
    legend([
      ["launch", traces[0].label],
      ["to_device", traces[1].label],
    ]),
    faint(note)
  );
}

/** @type {(a: ?number, b: ?number) => number} 0 if either is unknown */
const ratio = (a, b) => (a && b ? b / a : 0);

/** @param {number} factor */
function multiple(factor) {
  return factor ? `${factor.toFixed(2)}×` : "–";
}

export function differenceView() {
  const difference = /** @type {Difference} */ (page.difference);
  const { verdict, compared, differing, first_difference: first, kernel_times: times } = difference;
  const [a, b] = [sum(times.rows, (row) => row.a.total_ns), sum(times.rows, (row) => row.b.total_ns)];
  const figures = element(
    "div",
    "tiles",
    tile(
      "Verdict",
      VERDICT_TITLES[verdict] || verdict,
      `tolerance: ${difference.tolerance}`,
      verdict !== "match"
    ),
    tile(
      "Results that differ",
      whole(differing),
      `${percent(differing, compared)} of the ${whole(compared)} compared`
    ),
    tile("Kernel time, B / A", multiple(ratio(a, b)), `${duration(b)} against ${duration(a)}`)
  );
  return [
    figures,
    remarksCard(difference),
    first && firstCards(first),
    element("div", "cards", first && first.samples && samplesCard(first.samples), timesCard(difference)),
  ];
}
