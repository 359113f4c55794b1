// The frame of the details: what it shows, its size, and where the focus goes when it changes.
import { addressOf } from "./address.js";
import { detailsPanel } from "./details.js";
import { byId, fill } from "./dom.js";
import { state } from "./state.js";

const REMEMBERED_PANELS = 20;
const SMALLEST_PANEL = 120;
const RESIZE_STEP = 32;

/** @type {Map<string, import("./dom.js").Child[]>} by address, so that Back finds a table as it was sorted */
const panels = new Map();
/** @type {Element | null} what had the focus when the panel opened */
let opener = null;

function currentPanel() {
  const address = addressOf(state);
  const panel = panels.get(address) || detailsPanel();
  panels.delete(address);
  panels.set(address, panel);
  if (panels.size > REMEMBERED_PANELS) panels.delete([...panels.keys()][0]);
  return panel;
}

/** @param {Element | null} candidate */
export function isShown(candidate) {
  return candidate instanceof HTMLElement && candidate !== document.body && candidate.offsetParent !== null;
}

/** Call it after the view is drawn. A focus that was lost goes to the panel, to its opener or to the view. */
export function showPanel() {
  const details = byId("details");
  const wasInside = details.contains(document.activeElement);
  if (details.hidden && !wasInside) opener = document.activeElement;
  details.hidden = byId("splitter").hidden = !state.selection;
  fill(details, state.selection ? currentPanel() : []);
  if (isShown(document.activeElement)) return;
  const view = byId(state.view === "timeline" ? "canvas" : "view");
  const target = wasInside && state.selection ? details : isShown(opener) ? opener : view;
  /** @type {HTMLElement} */ (target).focus({ preventScroll: true });
}

/** The panel lies below the view or beside it. */
export function makePanelResizable() {
  const [details, splitter] = [byId("details"), byId("splitter")];
  const isBelow = () => splitter.offsetWidth > splitter.offsetHeight;
  /** @param {number} pixels */
  const grow = (pixels) => {
    const main = /** @type {HTMLElement} */ (details.parentElement);
    const [now, room] = isBelow()
      ? [details.offsetHeight, main.offsetHeight]
      : [details.offsetWidth, main.offsetWidth];
    const wanted = Math.max(SMALLEST_PANEL, Math.min(now + pixels, room - SMALLEST_PANEL));
    main.style.setProperty(isBelow() ? "--panel-height" : "--panel-width", `${wanted}px`);
    splitter.setAttribute("aria-valuenow", String(Math.round((100 * wanted) / room)));
  };
  splitter.addEventListener("pointerdown", (event) => splitter.setPointerCapture(event.pointerId));
  splitter.addEventListener("pointermove", (event) => {
    const { top, left } = details.getBoundingClientRect();
    if (splitter.hasPointerCapture(event.pointerId))
      grow(isBelow() ? top - event.clientY : left - event.clientX);
  });
  splitter.addEventListener("keydown", (event) => {
    const way = { ArrowUp: 1, ArrowLeft: 1, ArrowDown: -1, ArrowRight: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    grow(way * RESIZE_STEP);
  });
}
