// The flame graph, above the callers, callees and source of the chosen function.
import { keep } from "waitall/address.js";
import { element } from "waitall/dom.js";
import { callersCard } from "waitall/flame/callers.js";
import { Graph } from "waitall/flame/graph.js";
import { describe, describeFunction, legend, tint } from "waitall/flame/looks.js";
import { pathsTo, resolve, results } from "waitall/flame/search.js";
import { revealHotLines, sourceCard } from "waitall/flame/source.js";
import { FOLDED, calls, callsOf, measure, root } from "waitall/flame/tree.js";
import { count } from "waitall/format.js";
import { card, note, searchBox, warning } from "waitall/profile/cells.js";
import { comparing, functions, isSimulated, metrics, metricsOf, profiles, sideTitles, total, valueOf, whyNoMetrics, whyNotFound } from "waitall/profile/model.js";

/** The graph opens zoomed if the chosen function would have less of its width. */
const LEAST_SHARE = 0.02;
const KEYS = "Click a box to zoom to it. Arrow keys move, Enter zooms in, Backspace zooms out, and Esc shows all.";

/**
 * Returns the metric that the list is sorted by, or else the first in which a function has a value.
 * @param {string} name
 */
function metricFor(name) {
  const own = metricsOf(functions.get(name) ?? total);
  const { sort, columns } = profiles[0].opening;
  const preferred = [sort, ...columns].flatMap((key) => own.filter((m) => m.keyword === key.slice("e.".length)));
  return preferred[0] ?? own[0] ?? metrics[0];
}

/**
 * Returns the function with the largest exclusive value or, in a comparison, change.
 * @param {import("waitall/types/profile.js").Metric} metric
 */
function hottest(metric) {
  let [name, largest] = [total.name, 0];
  for (const func of functions.values()) {
    const size = Math.abs(valueOf(func, 0, metric, "e") - (comparing ? valueOf(func, 1, metric, "e") : 0));
    if (func !== total && size > largest) [name, largest] = [func.name, size];
  }
  return name;
}

function caveats() {
  const folded = Math.max(...profiles.map((p) => p.tree.folded));
  const { narrowing } = profiles[0];
  return [
    profiles.some(isSimulated) ? note("Times on the simulated runtime come from its model of a network, which the overview gives.") : "",
    narrowing ? note(`This shows part of the run ${narrowing}.`) : "",
    folded > 0 ? warning(`To keep the page small, the ${count(folded)} smallest paths of calls are summed as ${FOLDED} under their callers. Totals are exact. -filters, -rank_select and -time_select give a detailed page of any part.`) : "",
  ];
}

/** @param {HTMLElement} view */
export function mount(view) {
  if (metrics.length === 0) return view.append(card("Flame graph", note(whyNoMetrics)));
  let metric = metrics[0];
  /** @type {import("waitall/flame/tree.js").Measure[]} */
  let measures = [];
  let chosen = total.name;

  const metricMenu = element("select", { id: "flame-metric" }, ...metrics.map((m) => element("option", { value: m.keyword, title: m.meaning }, m.title)));
  const widthMenu = element("select", { id: "flame-widths" }, element("option", { value: "" }, "Both runs"), ...sideTitles.map((title, side) => element("option", { value: `${side}` }, title)));
  const search = searchBox("Highlight functions");
  const found = element("div", { id: "flame-found", class: "note", role: "status" });
  const reset = element("button", { id: "flame-reset" }, "Show all");
  const empty = note();
  const heading = element("h2", { id: "flame-chosen" });
  const totals = element("p", { id: "flame-totals", class: "note" });
  const details = element("div", { id: "flame-details", class: comparing ? "compared" : "" });

  let sought = "";
  const isSought = (/** @type {string} */ name) => sought !== "" && name.toLowerCase().includes(sought);
  const graph = new Graph({
    lookOf({ call }) {
      const look = { ...tint(call, measures, metric), outlined: call.name === chosen && call !== root };
      if (!sought) return look;
      return call !== root && isSought(call.name) ? { ...look, hue: "--purple", strength: 0.6 } : { ...look, strength: look.strength / 3 };
    },
    describe: (call) => describe(call, measures, metric),
    choose(call) {
      if (call.name !== FOLDED) chosen = call.name;
      update();
      remember({ step: true });
    },
    moved: remember,
  });

  function resize() {
    const sized = measures.filter((_, side) => widthMenu.value === "" || widthMenu.value === `${side}`);
    graph.sizes = Float64Array.from(calls, ({ id }) => sized.reduce((sum, { inclusive }) => sum + inclusive[id], 0));
  }

  /** @param {string} keyword */
  function setMetric(keyword) {
    metric = metrics.find((m) => m.keyword === keyword) ?? metricFor(chosen);
    metricMenu.value = metric.keyword;
    measures = measure(metric);
    resize();
  }

  /** Returns the chosen function's widest box, and the least zoom at which it can be made out. */
  function home() {
    const { sizes } = graph;
    const cursor = callsOf(chosen).filter(({ id }) => sizes[id]).sort((a, b) => sizes[b.id] - sizes[a.id])[0] ?? root;
    let zoomed = cursor;
    while (zoomed.parent && sizes[cursor.id] >= LEAST_SHARE * sizes[zoomed.parent.id]) zoomed = zoomed.parent;
    return { cursor, zoomed };
  }

  function remember({ step = false, source = false } = {}) {
    const { cursor, zoomed } = home();
    keep("flame", {
      function: chosen,
      metric: metric.keyword,
      widths: widthMenu.value && Number(widthMenu.value) + 1,
      search: search.value,
      zoom: graph.zoomed !== zoomed && graph.zoomed.id,
      box: graph.cursor !== cursor && graph.cursor.id,
      show: source && "source",
    }, { step });
  }

  function highlight() {
    sought = search.value.trim().toLowerCase();
    found.replaceChildren(...(sought ? results(search.value, isSought, measures, metric) : []));
    graph.wanted = pathsTo(isSought);
    graph.draw();
  }

  function update() {
    const nothing = !graph.sizes[root.id];
    graph.frame.hidden = graph.status.hidden = nothing;
    empty.hidden = !nothing;
    empty.textContent = `${metric.title} is zero throughout. Choose another metric.`;
    highlight();
    reset.disabled = graph.zoomed === root;
    heading.textContent = chosen;
    totals.textContent = `${metric.title}. ${describeFunction(chosen, measures, metric)}`;
    const func = functions.get(chosen);
    if (func) details.replaceChildren(...profiles.map((_, side) => sourceCard(chosen, side, metric)), callersCard(func, measures, metric));
    else details.replaceChildren(note(`The page has no such function. ${whyNotFound}`));
    revealHotLines(details);
  }

  for (const menu of [metricMenu, widthMenu]) {
    menu.addEventListener("change", () => {
      setMetric(metricMenu.value);
      update();
      remember();
    });
  }
  search.addEventListener("input", () => {
    highlight();
    remember();
  });
  reset.addEventListener("click", () => graph.zoom(root));
  const toolbar = element("div", { class: "toolbar" }, element("label", {}, "Metric ", metricMenu), comparing ? element("label", {}, "Widths ", widthMenu) : "", search, reset);
  const footer = element("div", { class: "flame-footer note" }, legend(), element("span", { id: "flame-keys" }, KEYS));
  view.append(element("section", { class: "card" }, toolbar, found, ...caveats(), empty, graph.frame, graph.status, footer), heading, totals, details, graph.tip);

  return (/** @type {URLSearchParams} */ parameters) => {
    const named = parameters.get("function");
    chosen = resolve(named ?? total.name);
    search.value = parameters.get("search") ?? "";
    widthMenu.selectedIndex = comparing ? ["1", "2"].indexOf(parameters.get("widths") ?? "") + 1 : 0;
    setMetric(parameters.get("metric") ?? "");
    if (named === null) chosen = hottest(metric);
    const { cursor, zoomed } = home();
    graph.zoomed = calls[parseInt(parameters.get("zoom") ?? "")] ?? (named === null ? root : zoomed);
    graph.cursor = calls[parseInt(parameters.get("box") ?? "")] ?? cursor;

    const [followedLink, source] = [view.contains(document.activeElement), parameters.get("show") === "source"];
    update();
    remember({ source });
    if (followedLink) graph.canvas.focus({ preventScroll: true });
    if (source) heading.scrollIntoView();
    graph.frame.scrollTop = parseFloat(graph.marker.style.top) - graph.frame.clientHeight / 2;
  };
}
