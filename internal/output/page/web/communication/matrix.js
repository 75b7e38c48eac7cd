// The card of heat maps, and that of the busiest pairs in them.
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";
import { onThemeChange } from "waitall/theme.js";
import { draw } from "waitall/communication/heatmap.js";
import { covered, exactly, menu, note, notRecorded, panels, rankRange, traffic } from "waitall/communication/model.js";
import { busiestPairs } from "waitall/communication/pairs.js";
import { Scale } from "waitall/communication/scale.js";
import { steer } from "waitall/communication/steer.js";
import { key, Viewport } from "waitall/communication/viewport.js";
import { profiles, sideLabels } from "waitall/profile/model.js";

/** @import {Cell, Matrix} from "waitall/types/traffic.js" */

const HINT = "Point at a cell, or use the arrow keys.";
const ZOOM_HINT = "Drag to pan; + and − zoom, 0 shows all.";

const KINDS = { program: "The program's messages", inside: "Inside collectives", puts: "Puts, from origin to target", gets: "Gets, asked by origin of target" };

/** @param {string} kind */
const matricesOf = (kind) => traffic.map((side) => side[/** @type {keyof typeof KINDS} */ (kind)]);

/**
 * Makes a heat map of each side, with one viewport and one colour scale.
 * @param {() => void} changed
 * @returns {import("waitall/communication/model.js").Part}
 */
export function matrixCards(changed) {
  const used = Object.keys(KINDS).filter((name) => matricesOf(name).some((matrix) => matrix.cells.length));
  const offered = Object.entries(KINDS).filter(([name]) => ["program", "inside", ...used].includes(name));
  const kind = menu("kind", "Which messages", Object.fromEntries(offered));
  const unit = menu("measure", "Measure", { bytes: "Bytes", messages: "Messages" });
  const spacing = menu("scale", "Colour scale", { linear: "Linear", log: "Logarithmic" });
  const defaults = new Map([[kind, used[0] ?? "program"], [unit, unit.value], [spacing, spacing.value]]);
  const [zoomIn, zoomOut] = [["+", "Zoom in"], ["−", "Zoom out"]].map(([sign, label]) => element("button", { "aria-label": label, title: label }, sign));
  const [body, pairs] = [element("div"), element("div")];
  const [legend, summed] = [element("div", { class: "comm-legend" }), element("p", { class: "note comm-summed" })];
  const viewport = new Viewport();
  const maps = traffic.map(() => ({
    canvas: element("canvas", { tabindex: "0", role: "application" }),
    readout: element("p", { class: "comm-readout", role: "status" }),
    /** @type {Map<string, Cell>} */
    sums: new Map(),
  }));
  let summedFor = "";

  function chooseKind() {
    const matrices = matricesOf(kind.value);
    viewport.reset(...extent(matrices), Math.max(...matrices.map((matrix) => matrix.block)));
    const hint = viewport.canZoomIn ? `${HINT} ${ZOOM_HINT}` : HINT;
    const sides = panels(maps.map(({ canvas, readout }, i) => {
      const { missing, cells, astray } = matrices[i];
      canvas.ariaLabel = `Heat map of senders against receivers in ${sideLabels[i]}. ${hint}`;
      canvas.classList.toggle("comm-few", viewport.cells <= 4);
      if (missing) return [notRecorded(missing)];
      const left = astray ? note(`Messages whose receiver is outside the job, or not known, are not drawn: ${count(astray)}.`) : "";
      const none = astray ? "" : note(`No such messages between ranks were ${covered(i)}.`, kind.value === "program" ? " Collectives are not among them." : "");
      return [...(cells.length ? [canvas, readout] : [none]), left];
    }));
    body.replaceChildren(sides, ...(used.includes(kind.value) ? [legend, summed, note(hint)] : []));
    zoomIn.hidden = zoomOut.hidden = !viewport.canZoomIn || !used.includes(kind.value);
  }

  function render() {
    const [matrices, inBytes] = [matricesOf(kind.value), unit.value === "bytes"];
    const measure = (/** @type {Cell} */ cell) => cell[inBytes ? 3 : 2];
    const view = `${[kind.value, inBytes, viewport.top, viewport.left, viewport.level]}`;
    if (view !== summedFor) {
      maps.forEach((map, i) => (map.sums = viewport.sum(matrices[i].cells)));
      pairs.replaceChildren(panels(matrices.map((matrix, i) => busiestPairs(matrix, viewport, inBytes, () => {
        update();
        maps[i].canvas.focus();
      }))));
    }
    summedFor = view;
    const scale = new Scale(maps.flatMap((map) => [...map.sums.values()].map(measure)), spacing.value === "log", inBytes ? bytes : count);
    maps.forEach(({ canvas, readout, sums }, i) => {
      draw(canvas, viewport, sums.values(), measure, scale);
      canvas.classList.toggle("comm-zoomed", viewport.level > 0);
      readout.textContent = reading(viewport, i, matrices[i], sums);
    });
    legend.replaceChildren(...scale.legend());
    summed.replaceChildren(...summary(viewport));
  }

  function update() {
    render();
    changed();
  }

  kind.addEventListener("change", chooseKind);
  for (const control of defaults.keys()) control.addEventListener("change", update);
  for (const button of [zoomIn, zoomOut]) {
    button.addEventListener("click", () => {
      viewport.zoom(button === zoomIn ? 1 : -1);
      update();
    });
  }
  steer(maps.map((map) => map.canvas), viewport, update);
  onThemeChange(render);
  new ResizeObserver(() => requestAnimationFrame(render)).observe(body);

  const toolbar = element("div", { class: "toolbar" }, ...defaults.keys(), zoomIn, zoomOut);
  return {
    cards: [
      element("section", { class: "card comm-matrix" }, element("h2", {}, "Who sends to whom"), toolbar, body),
      element("section", { class: "card comm-pairs" }, element("h2", {}, "Busiest pairs in view"), pairs),
    ],
    state: () => ({ ...Object.fromEntries([...defaults].map(([{ name, value }, usual]) => [name, value !== usual && value])), ...viewport.state }),
    restore(parameters) {
      for (const [control, usual] of defaults) {
        control.value = parameters.get(control.name) ?? "";
        control.value ||= usual;
      }
      chooseKind();
      viewport.restore(parameters);
      render();
    },
  };
}

/**
 * Returns the first rank that has traffic and one more than the last, or all the ranks if they are few.
 * @param {Matrix[]} matrices
 * @returns {[number, number]}
 */
function extent(matrices) {
  const ranks = Math.max(1, ...traffic.map((side) => side.ranks));
  let [first, end] = ranks <= 64 ? [0, ranks] : [ranks - 1, 1];
  for (const { cells, block } of matrices) {
    for (const [from, to] of cells) {
      const last = Math.max(from, to);
      [first, end] = [Math.min(first, from, to), Math.max(end, last + 1, Math.min(last + block, ranks))];
    }
  }
  return [Math.min(first, end - 1), end];
}

/**
 * Words the cell at the cursor, or else the whole matrix. It gives a zero only where one was measured.
 * @param {Viewport} viewport
 * @param {number} side
 * @param {Matrix} matrix
 * @param {Map<string, Cell>} sums
 */
function reading({ cursor, step, end }, side, matrix, sums) {
  const { ranks, notes } = traffic[side];
  const total = (/** @type {number} */ i) => matrix.cells.reduce((sum, cell) => sum + cell[i], 0);
  if (!cursor) return `In all: ${exactly(total(2), total(3))}`;
  const range = (/** @type {number} */ rank) => rankRange(rank, Math.min(rank + step, end) - 1);
  const [cell, greater] = [sums.get(key(cursor.from, cursor.to)), Math.max(cursor.from, cursor.to)];
  const unseen = profiles[side].narrowing || notes.length + matrix.astray ? `none ${covered(side)}` : exactly(0, 0);
  const nothing = greater >= ranks ? `this run has no rank ${greater}` : unseen;
  return `From ${range(cursor.from)} to ${range(cursor.to)}: ${cell ? exactly(cell[2], cell[3]) : nothing}`;
}

/**
 * Says what a cell sums, and how to see more.
 * @param {Viewport} viewport
 */
function summary({ step, block }) {
  if (step === 1) return [];
  const each = `Each cell sums ${count(step)} senders by ${count(step)} receivers`;
  if (block === 1) return [`${each}; zoom in for single ranks.`];
  return [`${each}. This page holds blocks of ${count(block)}; for single ranks, write one for fewer senders with `,
    element("code", {}, "erprint -rank_select 0-15 -html FILE"), "."];
}
