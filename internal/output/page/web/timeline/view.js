// The timeline: ranks against time, with a panel for each side and the details of what is selected.
import { addressOf, keep } from "waitall/address.js";
import { section, sides as names } from "waitall/data.js";
import { element } from "waitall/dom.js";
import { onThemeChange } from "waitall/theme.js";
import { followAddress, stateOf } from "waitall/timeline/address.js";
import { button, details } from "waitall/timeline/details.js";
import { hints, listenToKeys } from "waitall/timeline/keys.js";
import { mostFunctions, readPalette } from "waitall/timeline/kinds.js";
import { placesOf } from "waitall/timeline/marks.js";
import { Panel } from "waitall/timeline/panel.js";
import { listenToPointer, tooltip } from "waitall/timeline/pointer.js";
import { Range } from "waitall/timeline/range.js";
import { loadSide } from "waitall/timeline/side.js";
import { legend, Toolbar } from "waitall/timeline/toolbar.js";

/** @import {Selection} from "waitall/timeline/marks.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/**
 * What the mouse and the keys can do to a panel. `jump` makes the next change one that Back undoes, as `go` and `reset` do.
 * @typedef {{select: (selection?: Selection) => void, go: (selection: Selection, show: Selection[]) => void, jump: () => void, reset: () => void}} Actions
 */

const shortestView = 20; // nanoseconds
/** The room after the end of a job, as a part of its length, in which calls are marked as never returned. */
const roomForHangs = 0.15;

/**
 * Returns the least span that holds one of each side.
 * @param {Side[]} sides
 * @param {"whole" | "focus"} part
 */
function union(sides, part) {
  const from = Math.min(...sides.map((side) => side[part][0]));
  return [from, Math.max(...sides.map((side) => (side.hung ? Math.round(side.whole[1] + roomForHangs * (side.whole[1] - side.whole[0])) : side[part][1])))];
}

/** Returns the functions that have a colour, which is the same on both sides. */
function colouredFunctions() {
  const ranked = section("timeline").flatMap(({ samples }) => [...samples.main.entries()]).sort(([a], [b]) => a - b);
  return [...new Set(ranked.map(([, name]) => name))].slice(0, mostFunctions);
}

/**
 * @param {Side} side
 * @param {HTMLElement[]} picture
 */
function sideSection(side, ...picture) {
  return element("section", { class: "timeline-side" },
    names.length > 1 ? element("h2", {}, side.name) : "", ...picture, ...side.notes.map((text) => element("p", { class: "note" }, text)));
}

/** @param {Side[]} sides */
function help(sides) {
  const detailed = sides.some((side) => side.calls);
  const offer = detailed ? "Select a call to see its stack, its messages and whom it waited for." : "Calls can be selected in the page of a smaller part.";
  return [
    element("h2", {}, detailed ? "Nothing is selected" : "This timeline is summed"),
    element("p", { class: "note" }, `${offer} Keys work while the picture has the focus.`),
    element("table", { class: "timeline-hints" }, ...hints.map(([keys, effect]) => element("tr", {}, element("th", { scope: "row" }, keys), element("td", {}, effect)))),
  ];
}

/** @param {HTMLElement} root */
export async function mount(root) {
  const coloured = colouredFunctions();
  const sides = await Promise.all(section("timeline").map((data, i) => loadSide(data, i + 1, coloured)));
  const drawn = sides.filter((side) => side.rows.length);
  if (!drawn.length) {
    root.append(element("div", { class: "card" }, ...sides.map((side) => sideSection(side))));
    return undefined;
  }

  let [pending, step] = [0, false];
  /** @type {{panel: Panel, row: number} | undefined} A row to scroll to once the next drawing has settled the layout. */
  let sought;
  const redraw = () => {
    pending ||= requestAnimationFrame(draw);
  };
  const [[low, high], first] = [union(drawn, "whole"), union(drawn, "focus")];
  const time = new Range(low, high, shortestView, redraw);
  const panels = drawn.map((side) => new Panel(side, time, sides.length > 1 ? 250 : 520));
  const legends = panels.map(() => element("ul", { class: "timeline-legend", "aria-label": "Share of the time in view" }));
  const aside = element("aside", { class: "card timeline-details", "aria-live": "polite" });
  const missing = element("p", { class: "note timeline-missing", role: "status" });
  const address = element("a", { class: "timeline-address" }, "Link to this view");

  /** @param {number[]} span */
  const showAll = ([from, to]) => {
    time.show(from, to);
    for (const { rows } of panels) rows.show(rows.low, rows.high);
  };
  const jump = () => (step = true);
  /** @type {(span: number[]) => () => void} */
  const jumpTo = (span) => () => {
    jump();
    showAll(span);
  };
  const buttons = { "Zoom in": () => time.zoom(0.5), "Zoom out": () => time.zoom(2), Reset: jumpTo(first), All: jumpTo([low, high]) };
  const toolbar = new Toolbar(drawn, buttons, redraw);

  function draw() {
    cancelAnimationFrame(pending);
    pending = 0;
    if (root.hidden) return;
    const { layers } = toolbar;
    const palette = readPalette(layers.functions);
    panels.forEach((panel, i) => {
      panel.draw(layers, palette);
      legends[i].replaceChildren(...legend(panel, layers.functions ? coloured : undefined));
    });
    const state = { ...stateOf(panels, first), ...toolbar.state };
    address.href = addressOf("timeline", state);
    keep("timeline", state, { step });
    sought?.panel.scrollTo(sought.row, aside);
    [step, sought] = [false, undefined];
  }

  /**
   * @param {Panel} panel
   * @returns {Actions}
   */
  function actionsOf(panel) {
    const { side } = panel;
    /** @type {Actions["select"]} */
    const select = (selection) => {
      for (const other of panels) other.selection = other === panel ? selection : undefined;
      const told = selection && side.calls && details({ side, calls: side.calls, go }, selection);
      const label = sides.length > 1 ? element("p", { class: "note timeline-which" }, side.name) : "";
      aside.replaceChildren(...(told ? [button("Close", "timeline-close", () => select()), label, ...told] : help(drawn)));
      aside.scrollTop = 0;
      const place = selection && placesOf(side, selection).at(-1);
      sought = place && { panel, row: place.row };
      redraw();
    };
    /** @type {Actions["go"]} */
    const go = (selection, show) => {
      jump();
      panel.zoomTo(show);
      select(selection);
      panel.canvas.focus({ preventScroll: true });
    };
    return { select, go, jump, reset: buttons.Reset };
  }

  for (const panel of panels) {
    listenToPointer(panel, actionsOf(panel));
    listenToKeys(panel, actionsOf(panel));
  }
  const sections = sides.map((side) => {
    const i = drawn.indexOf(side);
    return i < 0 ? sideSection(side) : sideSection(side, legends[i], panels[i].root);
  });
  const card = element("div", { class: "card" }, toolbar.root, missing, ...sections, address);
  root.append(element("div", { class: "timeline-layout" }, card, aside), tooltip);
  new ResizeObserver(redraw).observe(toolbar.root);
  onThemeChange(redraw);

  return (/** @type {URLSearchParams} */ parameters) => {
    showAll(first);
    toolbar.follow(parameters);
    const { panel, selection, lack } = followAddress(panels, parameters);
    actionsOf(panel).select(selection);
    [missing.textContent, missing.hidden] = [lack, !lack];
    if (panel.addressedRow >= 0) sought ??= { panel, row: panel.addressedRow };
    draw();
  };
}
