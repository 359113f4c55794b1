// The views that are mostly one table: kernels, memory, copies and programs.
import { bar, card, element, faint } from "./dom.js";
import { duration, percent, plain, size, whole, words } from "./format.js";
import { omittedPreviews, previewGallery, previewsWhere } from "./previews.js";
import { programCards } from "./source.js";
import { callLink, change, memoryLink, page, showCall, traces } from "./state.js";
import { table } from "./table.js";

/** @typedef {import("./state.js").Trace} Trace */

/** @param {number | null | undefined} bytes */
function sizeIfAny(bytes) {
  return bytes ? size(bytes) : "";
}

/**
 * @param {Trace} trace
 * @param {number} [batch]
 */
export function kernelTable(trace, batch) {
  const { rows, omitted } = trace.summary.kernels;
  const all = Number(trace.summary.kernel_ns);
  if (!rows.length) return faint("No kernel was launched.");
  return table(
    rows,
    [
      { title: "kernel", value: (row) => row.kernel },
      { title: "program", value: (row) => row.program, format: plain },
      { title: "launches", value: (row) => row.count, format: whole },
      { title: "median", value: (row) => row.median_ns, format: duration },
      { title: "p99", value: (row) => row.p99_ns, format: duration },
      { title: "total", value: (row) => row.total_ns, format: duration },
      {
        title: "share",
        value: (row) => row.total_ns,
        format: whole,
        cell: ({ total_ns: time }) => {
          const share = element("span", "", percent(Number(time), all));
          return time !== null && element("div", "share", bar([["launch", time]], all), share);
        },
      },
    ],
    { open: ({ kernel, program }) => change({ selection: { kernel, program } }), batch, omitted }
  );
}

/** @param {Trace} trace */
export function kernelsView(trace) {
  return [card("Kernels", kernelTable(trace))];
}

/**
 * The last preview of each object. A comparison has A's and B's side by side.
 * @param {Trace} trace
 */
function lastContents(trace) {
  const lasts = (page.difference ? traces : [trace]).flatMap((side) => [
    ...new Map(previewsWhere(side, () => true).map((each) => [each.preview.memory, each])).values(),
  ]);
  return lasts.sort((a, b) => a.preview.memory - b.preview.memory);
}

/** @param {Trace} trace */
export function memoryView(trace) {
  const { rows, omitted } = trace.data.memory;
  const objects = table(
    rows,
    [
      { title: "object", value: (row) => trace.memoryName(row.id) },
      { title: "size", value: (row) => row.bytes, format: size },
      {
        title: "flags",
        value: (row) =>
          words(
            plain(row.flags)
              .replace(/CL_MEM_/g, "")
              .replace(/\|/g, ", ")
          ).toLowerCase(),
      },
      { title: "uploaded", value: (row) => row.uploaded, format: sizeIfAny },
      { title: "read back", value: (row) => row.downloaded, format: sizeIfAny },
      { title: "wasted", value: (row) => row.wasted, format: sizeIfAny },
      { title: "created by", value: (row) => row.created_by, format: (id) => `#${plain(id)}` },
      {
        title: "released by",
        value: (row) => row.released_by,
        format: (id) => (id ? `#${plain(id)}` : "never"),
      },
    ],
    { open: ({ id }) => change({ selection: { memory: id } }), batch: 25, omitted }
  );
  const gallery = previewGallery(lastContents(trace), 24);
  return [
    card(page.difference ? `Memory objects of ${trace.label}` : "Memory objects", objects),
    gallery && card("Last known contents", gallery, omittedPreviews(trace)),
  ];
}

/**
 * @param {Trace} trace
 * @param {number} [batch]
 */
export function wasteTable(trace, batch) {
  const { findings, note } = trace.data.waste;
  if (!findings.rows.length) return faint(note ? `Unknown: ${note}.` : "No copy was wasted.");
  return table(
    findings.rows,
    [
      { title: "wasted", value: (row) => row.wasted_bytes, format: size },
      { title: "time", value: (row) => row.wasted_ns, format: duration },
      { title: "copies", value: (row) => row.count, format: whole },
      { title: "object", value: (row) => row.memory, cell: (row) => memoryLink(trace, row.memory) },
      {
        title: "verdict",
        value: (row) => row.verdict,
        cell: (row) =>
          element(
            "div",
            "",
            element("b", "", `${words(row.verdict)}, ${words(row.direction)}: `),
            plain(row.reason),
            row.site && faint(`At ${plain(row.site)}.`),
            row.advice && faint(`To fix it, ${row.advice}.`)
          ),
      },
    ],
    { open: (row) => showCall(trace, row.first_call), batch, omitted: findings.omitted }
  );
}

/** @param {Trace} trace */
export function copiesView(trace) {
  const { skipped, by_site: sites } = trace.data.waste;
  const bySite = table(
    sites.rows,
    [
      { title: "wasted", value: (row) => row.wasted_bytes, format: size },
      { title: "time", value: (row) => row.wasted_ns, format: duration },
      { title: "copies", value: (row) => row.count, format: whole },
      { title: "objects", value: (row) => row.objects, format: whole },
      { title: "verdict", value: (row) => words(row.verdict) },
      { title: "call site", value: (row) => row.site },
    ],
    { open: (row) => showCall(trace, row.first_call), batch: 10, omitted: sites.omitted }
  );
  const directions = table(trace.summary.transfers.rows, [
    { title: "direction", value: (row) => words(row.direction) },
    { title: "copies", value: (row) => row.count, format: whole },
    { title: "size", value: (row) => row.bytes, format: size },
    { title: "time", value: (row) => row.total_ns, format: duration },
    {
      title: "rate",
      value: (row) => row.bytes_per_second,
      format: (rate) => (rate ? `${size(rate)}/s` : ""),
    },
    { title: "wasted", value: (row) => row.wasted_bytes, format: sizeIfAny },
  ]);
  const notMade = table(
    skipped.rows,
    [
      { title: "kind", value: (row) => words(row.kind) },
      { title: "object", value: (row) => row.memory, cell: (row) => memoryLink(trace, row.memory) },
      { title: "times", value: (row) => row.count, format: whole },
      { title: "size", value: (row) => row.bytes, format: size },
      { title: "known", value: (row) => row.known },
      { title: "reason, the first time", value: (row) => row.reason },
    ],
    { open: (row) => showCall(trace, row.first_call), batch: 25, omitted: skipped.omitted }
  );
  return [
    card("All copies", directions),
    sites.rows.length > 0 && card("Waste by call site", bySite),
    card("Waste, costliest first", wasteTable(trace, 25)),
    skipped.rows.length > 0 && card("Copies that did not happen", notMade),
  ];
}

/** @param {Trace} trace */
export function programsView(trace) {
  const { rows, omitted } = trace.data.programs;
  const builds = table(
    rows,
    [
      { title: "program", value: (row) => row.id, format: plain },
      { title: "kernels", value: (row) => plain(row.kernels).replace(/,/g, ", ") },
      { title: "options", value: (row) => row.options },
      { title: "status", value: (row) => row.status },
      { title: "took", value: (row) => row.duration_ns, format: duration },
      {
        title: "call",
        value: (row) => row.call_id,
        format: plain,
        cell: (row) => callLink(trace, row.call_id),
      },
    ],
    { open: (row) => change({ selection: { call: row.call_id } }), omitted }
  );
  return [card("Builds", builds), ...(rows.length === 1 ? programCards(trace, rows[0].id) : [])];
}
