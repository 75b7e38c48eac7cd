// The flame graph, above the callers, callees and source of the chosen function.
import { keep } from "waitall/address.js";
import { element } from "waitall/dom.js";
import { callersCard } from "waitall/flame/callers.js";
import { Graph } from "waitall/flame/graph.js";
import { describe, legend, tint } from "waitall/flame/looks.js";
import { revealHotLines, sourceCard } from "waitall/flame/source.js";
import { FOLDED, calls, callsOf, measure, root, valueThrough } from "waitall/flame/tree.js";
import { count, percent, readable } from "waitall/format.js";
import { card, note, searchBox, warning } from "waitall/profile/cells.js";
import { comparing, functions, metrics, profiles, sideTitles, total, valueOf, whyNoMetrics } from "waitall/profile/model.js";

const KEYS = "Click a box to zoom to it. Arrow keys move, Enter zooms in, Backspace zooms out, and Esc shows all.";

/**
 * Returns the metric that the list is sorted by, or else the first in which a function has a value.
 * @param {string} name
 */
function metricFor(name) {
  const func = functions.get(name) ?? total;
  const { sort, columns } = profiles[0].opening;
  const preferred = [sort, ...columns].flatMap((key) => metrics.filter((m) => m.keyword === key.slice("e.".length)));
  return [...preferred, ...metrics].find((m) => profiles.some((_, side) => valueOf(func, side, m, "i"))) ?? metrics[0];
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
  const simulated = profiles.some(({ facts }) => facts.some(([name, value]) => name === "Runtime" && value.startsWith("simulated")));
  return [
    simulated ? note("Times on the simulated runtime come from its model of a network, which the overview gives.") : "",
    narrowing ? note(`This shows part of the run ${narrowing}.`) : "",
    folded > 0 ? warning(`To keep the page small, the ${count(folded)} smallest paths of calls are summed as ${FOLDED} under their callers. Totals are exact. -filters, -rank_select and -time_select give a detailed page of any part.`) : "",
  ];
}

/** @param {HTMLElement} view */
export function mount(view) {
  if (metrics.length === 0) return view.append(card("Flame graph", note(whyNoMetrics)));
  let metric = metricFor(total.name);
  let measures = measure(metric);
  let chosen = hottest(metric);

  const metricMenu = element("select", { id: "flame-metric" }, ...metrics.map((m) => element("option", { value: m.keyword, title: m.meaning }, m.title)));
  const widthMenu = element("select", { id: "flame-widths" }, element("option", { value: "" }, "Both runs"), ...sideTitles.map((title, side) => element("option", { value: `${side}` }, title)));
  const search = searchBox("Highlight functions");
  const found = element("span", { id: "flame-found", class: "note", role: "status" });
  const reset = element("button", { id: "flame-reset" }, "Show all");
  const empty = note();
  const heading = element("h2", { id: "flame-chosen" });
  const details = element("div", { id: "flame-details", class: comparing ? "compared" : "" });

  let sought = "";
  const isSought = (/** @type {string} */ name) => sought !== "" && name.toLowerCase().includes(sought);
  const graph = new Graph({
    lookOf({ call }) {
      const look = { ...tint(call, measures, metric), outlined: call.name === chosen && call !== root };
      if (!sought) return look;
      return call !== root && isSought(call.name) ? { ...look, hue: "--purple", strength: 0.7 } : { ...look, strength: look.strength / 3 };
    },
    describe: (call) => describe(call, measures, metric),
    choose(call) {
      if (call.name !== FOLDED) chosen = call.name;
      update();
    },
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

  function pointAtChosen() {
    graph.zoomed = root;
    graph.cursor = callsOf(chosen).sort((a, b) => graph.sizes[b.id] - graph.sizes[a.id])[0] ?? root;
  }

  function highlight() {
    sought = search.value.trim().toLowerCase();
    const shares = (sought ? measures : []).map((measured) => {
      const value = valueThrough(isSought, measured);
      return `${readable(value, metric.unit)} (${percent(value / measured.inclusive[root.id] || 0)})`;
    });
    found.textContent = sought ? `Found ${profiles.some((p) => p.tree.folded > 0) ? "at least " : ""}${shares.join(" in the base, then ")}` : "";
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
    const func = functions.get(chosen);
    if (func) details.replaceChildren(callersCard(func, measures, metric), ...profiles.map((_, side) => sourceCard(chosen, side, metric)));
    else details.replaceChildren(note("The page has no values for this function."));
    revealHotLines(details);
    keep("flame", { function: chosen, metric: metric.keyword });
  }

  for (const menu of [metricMenu, widthMenu]) {
    menu.addEventListener("change", () => {
      setMetric(metricMenu.value);
      update();
    });
  }
  search.addEventListener("input", highlight);
  reset.addEventListener("click", () => graph.zoom(root));
  const toolbar = element("div", { class: "toolbar" }, element("label", {}, "Metric ", metricMenu), comparing ? element("label", {}, "Widths ", widthMenu) : "", search, reset, found);
  const footer = element("div", { class: "flame-footer note" }, legend(), element("span", { id: "flame-keys" }, KEYS));
  view.append(element("section", { class: "card" }, toolbar, ...caveats(), empty, graph.frame, graph.status, footer), heading, details, graph.tip);
  setMetric(metric.keyword);
  pointAtChosen();

  return (/** @type {URLSearchParams} */ parameters) => {
    if (parameters.size > 0) {
      chosen = parameters.get("function") ?? chosen;
      setMetric(parameters.get("metric") ?? "");
      pointAtChosen();
    }
    const followedLink = details.contains(document.activeElement);
    update();
    if (followedLink) graph.canvas.focus({ preventScroll: true });
    else scrollTo(0, 0);
    graph.frame.scrollTop = parseFloat(graph.marker.style.top) - graph.frame.clientHeight / 2;
  };
}
