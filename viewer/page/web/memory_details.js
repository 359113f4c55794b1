// What the panel says of a memory object: its shape, its contents, and who wrote and read it.
import { READS, WRITES, nameOf } from "./calls.js";
import { card, element, facts, pill } from "./dom.js";
import { exactSize, plain, size, whole, words } from "./format.js";
import { firstValues, omittedPreviews, previewGallery, previewsWhere } from "./previews.js";
import { memoryLink, showCall } from "./state.js";
import { table } from "./table.js";

/**
 * What a call did to an object.
 * @param {import("./types.js").Shape} shape
 * @param {number} id
 */
function effectOn(shape, id) {
  const touches = (shape.touches || []).filter(([memory, , root]) => memory === id || root === id);
  const access = touches.reduce((all, touch) => all | touch[1], 0);
  const effects = [access & READS && "reads", access & WRITES && (shape.kernel ? "may write" : "writes")];
  return effects.filter(Boolean).join(", ");
}

/**
 * @param {import("./state.js").Trace} trace
 * @param {import("./types.js").Memory} object
 */
function historyTable(trace, { id, created_by: first, released_by: last }) {
  const { calls } = trace;
  const [created, released] = [first, last].map((call) => calls.find(Number(call)));
  const uses = calls.where((shape) => effectOn(shape, id)).filter((call) => call !== created);
  const previews = new Map(
    previewsWhere(trace, ({ memory }) => memory === id).map(({ preview }) => [preview.call, preview])
  );
  /** @param {number} call */
  const effect = (call) =>
    call === created ? "creates" : call === released ? "releases" : effectOn(calls.shape(call), id);
  /** @param {number} call */
  const isStale = (call) => {
    const { skipped } = calls.commandNote(call);
    return Boolean(skipped && skipped.rows.some((row) => row.memory === id && row.need === "needed"));
  };
  /** @param {number} call */
  const verdict = (call) => (isStale(call) ? "stale input" : words(calls.shape(call).verdict));
  /** @param {number} call */
  const contents = (call) => {
    const preview = previews.get(calls.ids[call]);
    return preview && !preview.offset ? firstValues(preview, 2) : "";
  };
  return table(
    [created, ...uses, released].filter((call) => call >= 0),
    [
      { title: "call", value: (call) => calls.ids[call], format: String },
      { title: "what", value: (call) => nameOf(calls.shape(call)) },
      { title: "effect", value: effect },
      {
        title: "verdict",
        value: verdict,
        cell: (call) => (isStale(call) ? element("b", "alarm", verdict(call)) : verdict(call)),
      },
      { title: "contents", value: contents },
    ],
    { open: (call) => showCall(trace, calls.ids[call]), batch: 50 }
  );
}

/**
 * @param {import("./state.js").Trace} trace
 * @param {number} id
 * @returns {import("./details.js").Description}
 */
export function describeMemory(trace, id) {
  const object = trace.memory.get(id) || { id };
  const sides = [object.width, object.height, object.depth !== 1 && object.depth];
  const extent = sides.filter(Boolean).join(" × ");
  const gallery = previewGallery(previewsWhere(trace, (preview) => preview.memory === id));
  const shape = facts([
    ["size", exactSize(object.bytes)],
    ["flags", plain(object.flags)],
    ["image", extent && plain(`${extent}, ${object.channel_order}, ${object.channel_type}`)],
    ["part of", memoryLink(trace, object.parent_id)],
    ["at offset", whole(object.offset)],
    ["uploaded", size(object.uploaded)],
    ["read back", size(object.downloaded)],
    ["wasted", size(object.wasted)],
  ]);
  return {
    title: trace.memoryName(id),
    pills: [object.created_by !== undefined && !object.released_by && pill("never released", true)],
    columns: [
      [card("Object", shape)],
      [gallery && card("Contents", gallery, omittedPreviews(trace))],
      [card("History", historyTable(trace, object))],
    ],
  };
}
