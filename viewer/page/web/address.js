// Keeps the page's address and the browser's history in step with where the user is.
import { change, onChange, page, state, traces } from "./state.js";

const PAUSE_MS = 200;

let addressTimer = 0;
let isFollowing = false;

/** @param {import("./state.js").State} place */
export function addressOf({ view, trace, selection }) {
  const address = new URLSearchParams({ view });
  if (traces.length > 1) address.set("trace", String(traces.indexOf(trace)));
  for (const [key, value] of Object.entries(selection || {}))
    if (key !== "onHost" && value) address.set(key, String(value));
  return `#${address}`;
}

/**
 * Browsers limit how often the address may change, so stepping through calls leaves it until a pause.
 * @type {import("./state.js").Listener}
 */
function remember(before, isStep) {
  const address = addressOf(state);
  clearTimeout(addressTimer);
  if (isFollowing) return;
  if (isStep) {
    addressTimer = setTimeout(() => history.replaceState(null, "", address), PAUSE_MS);
  } else if (address !== addressOf(before)) {
    if (location.hash !== addressOf(before)) history.replaceState(null, "", addressOf(before));
    history.pushState(null, "", address);
  }
}

/** @param {string[]} viewNames */
function followAddress(viewNames) {
  const address = new URLSearchParams(location.hash.slice(1));
  const [call, memory, program, index] = ["call", "memory", "program", "trace"].map((key) =>
    Number(address.get(key))
  );
  const kernel = address.get("kernel");
  isFollowing = true;
  change({
    view: viewNames.find((name) => name === address.get("view")) || (page.answer ? "findings" : viewNames[0]),
    trace: traces[index] || traces[0],
    selection: call ? { call } : memory ? { memory } : kernel ? { kernel, program } : null,
  });
  isFollowing = false;
}

/**
 * Goes to the place that the address names, now and whenever that changes.
 * @param {string[]} viewNames
 */
export function startAtAddress(viewNames) {
  addEventListener("popstate", () => followAddress(viewNames));
  onChange(remember);
  followAddress(viewNames);
}
