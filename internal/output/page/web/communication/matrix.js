// The card of heat maps, and that of the busiest pairs in them.
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";
import { onThemeChange } from "waitall/theme.js";
import { draw } from "waitall/communication/heatmap.js";
import { exactly, menu, note, notRecorded, numberCell, panels, rankRange, table, traffic } from "waitall/communication/model.js";
import { Scale } from "waitall/communication/scale.js";
import { steer } from "waitall/communication/steer.js";
import { key, Viewport } from "waitall/communication/viewport.js";

/** @import {Cell, Matrix} from "waitall/types/traffic.js" */

const BUSIEST = 10;
const HINT = "Point at a cell, or use the arrow keys.";
const ZOOM_HINT = "Drag to pan; + and − zoom, 0 shows all.";

const KINDS = { program: "The program's messages", inside: "Inside collectives", puts: "Puts, from origin to target", gets: "Gets, asked by origin of target" };

/** @param {string} kind */
const matricesOf = (kind) => traffic.map((side) => side[/** @type {keyof typeof KINDS} */ (kind)]);

/** Returns the two cards. */
export function matrixCards() {
  const used = Object.keys(KINDS).filter((name) => matricesOf(name).some((matrix) => matrix.cells.length));
  const offered = Object.entries(KINDS).filter(([name]) => ["program", "inside", ...used].includes(name));
  const kind = menu("kind", "Which messages", Object.fromEntries(offered));
  const unit = menu("measure", "Measure", { bytes: "Bytes", messages: "Messages" });
  const spacing = menu("scale", "Colour scale", { linear: "Linear", log: "Logarithmic" });
  const [zoomIn, zoomOut] = [["+", "Zoom in"], ["−", "Zoom out"]].map(([sign, label]) => element("button", { "aria-label": label, title: label }, sign));
  const [maps, pairs] = [element("div"), element("div")];
  kind.value = used[0] ?? "program";

  /** @type {ReturnType<typeof heatMaps>} */
  let shown;
  const render = () => {
    shown.render(unit.value === "bytes", spacing.value === "log");
    pairs.replaceChildren(shown.busiest());
    zoomIn.hidden = zoomOut.hidden = !shown.viewport.canZoomIn && !shown.viewport.level;
  };
  const choose = () => {
    shown = heatMaps(matricesOf(kind.value), render);
    maps.replaceChildren(...shown.nodes);
    render();
  };
  choose();
  kind.addEventListener("change", choose);
  for (const control of [unit, spacing]) control.addEventListener("change", render);
  for (const button of [zoomIn, zoomOut]) {
    button.addEventListener("click", () => {
      shown.viewport.zoom(button === zoomIn ? 1 : -1);
      render();
    });
  }
  onThemeChange(render);
  new ResizeObserver(() => requestAnimationFrame(render)).observe(maps);

  const toolbar = element("div", { class: "toolbar" }, kind, unit, spacing, zoomIn, zoomOut);
  return [
    element("section", { class: "card comm-matrix" }, element("h2", {}, "Who sends to whom"), toolbar, maps),
    element("section", { class: "card comm-pairs" }, element("h2", {}, "Busiest pairs in view"), pairs),
  ];
}

/**
 * Returns a viewport on the ranks that have traffic, or on all if they are few.
 * @param {Matrix[]} matrices
 */
function viewportOf(matrices) {
  const ranks = Math.max(1, ...traffic.map((side) => side.ranks));
  let [first, end] = ranks <= 64 ? [0, ranks] : [ranks - 1, 1];
  for (const { cells, block } of matrices) {
    for (const [from, to] of cells) {
      const last = Math.max(from, to);
      [first, end] = [Math.min(first, from, to), Math.max(end, last + 1, Math.min(last + block, ranks))];
    }
  }
  return new Viewport(Math.min(first, end - 1), end, Math.max(...matrices.map((matrix) => matrix.block)));
}

/**
 * Makes a heat map of each side, with one viewport and one colour scale.
 * @param {Matrix[]} matrices
 * @param {() => void} changed
 */
function heatMaps(matrices, changed) {
  const viewport = viewportOf(matrices);
  const hint = viewport.canZoomIn ? `${HINT} ${ZOOM_HINT}` : HINT;
  const maps = matrices.map((matrix) => ({
    matrix,
    canvas: element("canvas", { tabindex: "0", role: "application", "aria-label": `Heat map of senders against receivers. ${hint}` }),
    readout: element("p", { class: "comm-readout", role: "status" }),
    /** @type {Map<string, Cell>} */
    sums: new Map(),
  }));
  for (const { canvas } of maps) {
    canvas.classList.toggle("comm-few", viewport.cells <= 4);
    steer(canvas, viewport, changed);
  }
  const [legend, summed] = [element("div", { class: "comm-legend" }), element("p", { class: "note comm-summed" })];
  const range = (/** @type {number} */ rank) => rankRange(rank, Math.min(rank + viewport.step, viewport.end) - 1);
  let measure = (/** @type {Cell} */ cell) => cell[3];
  let summedFor = "";

  /**
   * @param {boolean} inBytes
   * @param {boolean} logarithmic
   */
  function render(inBytes, logarithmic) {
    const { top, left, level, cursor } = viewport;
    if (summedFor !== `${[top, left, level]}`) for (const map of maps) map.sums = viewport.sum(map.matrix.cells);
    summedFor = `${[top, left, level]}`;
    measure = (cell) => cell[inBytes ? 3 : 2];
    const scale = new Scale(maps.flatMap((map) => [...map.sums.values()].map(measure)), logarithmic, inBytes ? bytes : count);
    for (const { matrix, canvas, readout, sums } of maps) {
      draw(canvas, viewport, sums.values(), measure, scale);
      const cells = cursor ? [sums.get(key(cursor.from, cursor.to)) ?? [0, 0, 0, 0]] : matrix.cells;
      const [messages, size] = [2, 3].map((i) => cells.reduce((sum, cell) => sum + cell[i], 0));
      readout.textContent = `${cursor ? `From ${range(cursor.from)} to ${range(cursor.to)}` : "In all"}: ${exactly(messages, size)}`;
    }
    legend.replaceChildren(...scale.legend());
    summed.replaceChildren(...summary(viewport));
  }

  function busiest() {
    return panels(maps.map(({ sums }) => {
      const most = [...sums.values()].sort((a, b) => measure(b) - measure(a)).slice(0, BUSIEST);
      const rows = most.map(([from, to, messages, size]) => element("tr", {},
        element("td", {}, range(from)), element("td", {}, range(to)), numberCell(messages, count(messages)), numberCell(size, bytes(size))));
      return [rows.length ? table(["From", "To", "Messages", "Bytes"], 2, rows) : note("None to show.")];
    }));
  }

  const sides = panels(maps.map(({ matrix, canvas, readout }) => {
    if (matrix.missing) return [notRecorded(matrix.missing)];
    const astray = matrix.astray ? [note(`Messages to processes outside the job are not drawn: ${count(matrix.astray)}.`)] : [];
    return [...(matrix.cells.length ? [canvas, readout] : [note("No such messages were sent between ranks.")]), ...astray];
  }));
  const drawn = matrices.some((matrix) => matrix.cells.length);
  return { viewport, render, busiest, nodes: drawn ? [sides, legend, summed, note(hint)] : [sides] };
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
