// The timeline: ranks against time, with a panel for each side and the details of what is selected.
import { section, sides as names } from "waitall/data.js";
import { element } from "waitall/dom.js";
import { onThemeChange } from "waitall/theme.js";
import { addressOf, followAddress } from "waitall/timeline/address.js";
import { details } from "waitall/timeline/details.js";
import { hints, listenToKeys } from "waitall/timeline/keys.js";
import { readPalette } from "waitall/timeline/kinds.js";
import { Panel } from "waitall/timeline/panel.js";
import { listenToPointer, tooltip } from "waitall/timeline/pointer.js";
import { Range } from "waitall/timeline/range.js";
import { loadSide } from "waitall/timeline/side.js";
import { legend, toolbar } from "waitall/timeline/toolbar.js";

/** @import {Selection} from "waitall/timeline/marks.js" */
/** @import {Side} from "waitall/timeline/side.js" */

const shortestView = 20; // nanoseconds

/** @param {number[][]} spans */
const union = (spans) => [Math.min(...spans.map(([from]) => from)), Math.max(...spans.map(([, to]) => to))];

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
  const sides = await Promise.all(section("timeline").map((data, i) => loadSide(data, names[i])));
  const drawn = sides.filter((side) => side.rows.length);
  if (!drawn.length) {
    root.append(element("div", { class: "card" }, ...sides.map((side) => sideSection(side))));
    return undefined;
  }

  let pending = 0;
  const redraw = () => {
    pending ||= requestAnimationFrame(draw);
  };
  const [low, high] = union(drawn.map((side) => side.whole));
  const time = new Range(low, high, shortestView, redraw);
  const panels = drawn.map((side) => new Panel(side, time, sides.length > 1 ? 250 : 520));
  const legends = panels.map(() => element("ul", { class: "timeline-legend", "aria-label": "Share of the time in view" }));
  const aside = element("aside", { class: "card timeline-details", "aria-live": "polite" }, ...help(drawn));
  const address = element("a", { class: "timeline-address" }, "Link to this view");

  /** @param {number[]} span */
  const showAll = ([from, to]) => {
    time.show(from, to);
    for (const { rows } of panels) rows.show(rows.low, rows.high);
  };
  const reset = () => showAll(union(drawn.map((side) => side.focus)));
  const buttons = { "Zoom in": () => time.zoom(0.5), "Zoom out": () => time.zoom(2), Reset: reset, All: () => showAll([low, high]) };
  const { root: controls, layers } = toolbar(drawn, buttons, redraw);

  function draw() {
    cancelAnimationFrame(pending);
    pending = 0;
    if (root.hidden) return;
    const palette = readPalette();
    panels.forEach((panel, i) => {
      panel.draw(layers, palette);
      legends[i].replaceChildren(...legend(panel));
    });
    const current = panels.find((panel) => panel.selection) ?? panels[0];
    address.href = addressOf(current, current !== panels[0]);
  }

  /**
   * @param {Panel} panel
   * @param {Selection} [selection]
   */
  function select(panel, selection) {
    const { side } = panel;
    for (const other of panels) other.selection = other === panel ? selection : undefined;
    /** @type {(next: Selection, show: number[]) => void} */
    const go = (next, show) => {
      panel.zoomTo(show);
      select(panel, next);
      panel.canvas.focus();
    };
    aside.replaceChildren(...(selection && side.calls ? details({ side, calls: side.calls, go }, selection) : help(drawn)));
    redraw();
  }

  for (const panel of panels) {
    listenToPointer(panel, (selection) => select(panel, selection));
    listenToKeys(panel, (selection) => select(panel, selection), reset);
  }
  const sections = sides.map((side) => {
    const i = drawn.indexOf(side);
    return i < 0 ? sideSection(side) : sideSection(side, legends[i], panels[i].root);
  });
  const card = element("div", { class: "card" }, controls, ...sections, address);
  root.append(element("div", { class: "timeline-layout" }, card, aside), tooltip);
  reset();
  new ResizeObserver(redraw).observe(controls);
  onThemeChange(redraw);

  return (/** @type {URLSearchParams} */ parameters) => {
    const chosen = panels[parameters.get("side") === "2" ? panels.length - 1 : 0];
    // The chosen side goes last, so that it sets the time that all share.
    for (const panel of panels) if (panel !== chosen) followAddress(panel, parameters);
    const call = followAddress(chosen, parameters);
    if (call >= 0) select(chosen, { call });
    draw();
  };
}
