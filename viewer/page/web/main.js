// The frame of the page: its views, its keys, its theme, and the address that remembers where the user is.
import { detailsPanel } from "./details.js";
import { differenceView } from "./difference.js";
import { button, byId, element, fill, pill } from "./dom.js";
import { findingsView } from "./findings.js";
import { counted, duration, plain, size, sum } from "./format.js";
import { endedBadly, overviewView } from "./overview.js";
import { ranksView } from "./ranks.js";
import { change, onChange, page, state, traces } from "./state.js";
import { copiesView, kernelsView, memoryView, programsView } from "./tables.js";
import { Timeline } from "./timeline.js";

/** @type {Map<string, (trace: import("./state.js").Trace) => import("./dom.js").Child[]>} */
const views = new Map();
if (page.difference) views.set("differences", differenceView);
else if (traces.length > 1) views.set("ranks", ranksView);
views.set("overview", overviewView).set("timeline", () => []);
views
  .set("kernels", kernelsView)
  .set("memory", memoryView)
  .set("copies", copiesView)
  .set("programs", programsView)
  .set("findings", findingsView);
const viewNames = [...views.keys()];

const traceChooser = /** @type {HTMLSelectElement} */ (byId("trace"));
const helpDialog = /** @type {HTMLDialogElement} */ (byId("help"));
const tabButtons = viewNames.map((view) => {
  const tab = button(view[0].toUpperCase() + view.slice(1), () => change({ view }));
  tab.setAttribute("role", "tab");
  return tab;
});

/** @type {Timeline | undefined} made when it is first shown */
let timeline;

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  if (!timeline) return;
  timeline.painter.inks.clear();
  timeline.redraw();
}

function switchTheme() {
  setTheme(document.documentElement.dataset.theme !== "dark");
}

/** @param {import("./state.js").Trace} trace */
function showHeader(trace) {
  const { summary } = trace;
  const errors = sum(summary.errors.rows, (row) => row.count);
  const { summarised } = trace.data.timeline;
  document.title = `${plain(trace.data.file)} · cltape`;
  traceChooser.selectedIndex = traces.indexOf(trace);
  byId("command").textContent = byId("command").title = plain(summary.command);
  fill(byId("facts"), [
    pill(`${counted(summary.launches, "launch", "launches")} in ${duration(summary.wall_ns)}`),
    Boolean(summary.wasted_bytes) && pill(`${size(summary.wasted_bytes)} wasted`, true),
    errors > 0 && pill(counted(errors, "error"), true),
    pill(plain(summary.ending), endedBadly(summary)),
  ]);
  byId("summarised").hidden = !summarised;
  byId("summarised").textContent =
    `This trace is too large to show whole. The timeline has ${counted(summarised, "call")} ` +
    "summarised as grey bars, which searches and histories leave out. Totals and tables count every call.";
}

/** @param {import("./state.js").State} before */
function render(before) {
  const { view, trace, selection } = state;
  const onTimeline = view === "timeline";
  if (trace !== before.trace || !before.view) showHeader(trace);
  tabButtons.forEach((tab, i) => tab.setAttribute("aria-selected", String(viewNames[i] === view)));
  byId("view").hidden = onTimeline;
  byId("timeline").hidden = !onTimeline;
  byId("details").hidden = !selection;
  document.getElementsByTagName("main")[0].className = onTimeline ? "docked" : "";
  if (view !== before.view || trace !== before.trace) {
    fill(byId("view"), (views.get(view) || overviewView)(trace));
    byId("view").scrollTop = 0;
  }
  fill(byId("details"), selection ? detailsPanel() : []);
  if (!onTimeline) return;
  timeline = timeline || new Timeline();
  timeline.followSelection();
}

/** @param {import("./state.js").State} before */
function remember(before) {
  const address = new URLSearchParams({ view: state.view });
  if (traces.length > 1) address.set("trace", String(traces.indexOf(state.trace)));
  for (const [key, value] of Object.entries(state.selection || {}))
    if (key !== "onHost") address.set(key, String(value));
  // Browsers limit how often the address may change, so stepping through calls leaves it until a pause.
  clearTimeout(addressTimer);
  if (`#${address}` === location.hash) return;
  if (before.view && before.view !== state.view) history.pushState(null, "", `#${address}`);
  else addressTimer = setTimeout(() => history.replaceState(null, "", `#${address}`), 200);
}
let addressTimer = 0;

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [call, memory, index] = ["call", "memory", "trace"].map((key) => Number(address.get(key)));
  const kernel = address.get("kernel");
  change({
    view: viewNames.find((name) => name === address.get("view")) || (page.answer ? "findings" : viewNames[0]),
    trace: traces[index] || traces[0],
    selection: call ? { call } : memory ? { memory } : kernel ? { kernel } : null,
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (typing || helpDialog.open || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey)
    return;
  /** @type {Record<string, () => void>} */
  const actions = {
    ...Object.fromEntries(viewNames.map((view, i) => [i + 1, () => change({ view })])),
    ...(timeline && state.view === "timeline" ? timeline.keys : {}),
    "/": () => {
      if (state.view !== "timeline") change({ view: "timeline" });
      byId("search").focus();
    },
    "?": () => helpDialog.showModal(),
    escape: () => change({ selection: null }),
    t: switchTheme,
  };
  const action = actions[event.key.toLowerCase()];
  if (!action || (event.key.startsWith("Arrow") && byId("details").contains(document.activeElement))) return;
  event.preventDefault();
  action();
}

const darkPreference = matchMedia("(prefers-color-scheme: dark)");
darkPreference.addEventListener("change", () => setTheme(darkPreference.matches));
setTheme(darkPreference.matches);

fill(byId("tabs"), tabButtons);
fill(
  traceChooser,
  traces.map((trace) => element("option", "", trace.label))
);
traceChooser.hidden = traces.length < 2;
traceChooser.addEventListener("change", () =>
  change({ trace: traces[traceChooser.selectedIndex], selection: null })
);
byId("theme").addEventListener("click", switchTheme);
byId("keys").addEventListener("click", () => helpDialog.showModal());
addEventListener("keydown", onKey);
addEventListener("popstate", followAddress);
onChange(render);
onChange(remember);
followAddress();
