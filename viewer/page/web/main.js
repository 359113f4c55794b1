// The frame of the page: its views, its keys and its theme.
import { startAtAddress } from "./address.js";
import { differenceView } from "./difference.js";
import { button, byId, element, fill, pill } from "./dom.js";
import { findingsView } from "./findings.js";
import { counted, duration, plain, size, sum } from "./format.js";
import { endedBadly, ending, overviewView } from "./overview.js";
import { makePanelResizable, showPanel } from "./panel.js";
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
    pill(ending(trace), endedBadly(summary)),
  ]);
  byId("summarised").hidden = !summarised;
  byId("summarised").textContent =
    `This trace is too large to show whole. The timeline has ${counted(summarised, "call")} ` +
    "summarised as grey bars, which searches and histories leave out. Totals and tables count every call.";
}

/** @type {Map<string, {contents: import("./dom.js").Child[], scroll: number}>} as the user left each view */
const visitedViews = new Map();

/** @param {import("./state.js").State} place */
function visited({ view, trace }) {
  const key = `${view} ${traces.indexOf(trace)}`;
  const known = visitedViews.get(key) || { contents: (views.get(view) || overviewView)(trace), scroll: 0 };
  visitedViews.set(key, known);
  return known;
}

/** @param {import("./state.js").State} before */
function render(before) {
  const { view, trace } = state;
  const onTimeline = view === "timeline";
  const hasMoved = view !== before.view || trace !== before.trace;
  if (trace !== before.trace || !before.view) showHeader(trace);
  if (hasMoved && before.view) visited(before).scroll = byId("view").scrollTop;
  tabButtons.forEach((tab, i) => tab.setAttribute("aria-selected", String(viewNames[i] === view)));
  byId("view").hidden = onTimeline;
  byId("timeline").hidden = !onTimeline;
  document.getElementsByTagName("main")[0].className = onTimeline ? "docked" : "";
  if (hasMoved) fill(byId("view"), visited(state).contents);
  showPanel();
  if (hasMoved) byId("view").scrollTop = visited(state).scroll;
  if (!onTimeline) return;
  timeline = timeline || new Timeline();
  timeline.followSelection();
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
    escape: () => (state.selection ? change({ selection: null }) : timeline && timeline.endSearch()),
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
makePanelResizable();
onChange(render);
startAtAddress(viewNames);
