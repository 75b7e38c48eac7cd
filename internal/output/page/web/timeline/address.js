// Reads and writes the view as an address, such as #timeline?rank=3&from=0.15&to=0.17&at=0.16.
import { seconds } from "waitall/timeline/side.js";

/** @import {State} from "waitall/address.js" */
/** @import {Selection} from "waitall/timeline/marks.js" */
/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** @param {string | null} text */
const nanoseconds = (text) => Math.round(parseFloat(text ?? "") * 1e9);

/** @param {Panel} panel */
const rowsKey = (panel) => (panel.side.number === 1 ? "rows" : `rows${panel.side.number}`);

/**
 * @param {Side} side
 * @param {URLSearchParams} parameters
 */
function rowOf({ rows }, parameters) {
  const [rank, thread] = ["rank", "thread"].map((key) => parseFloat(parameters.get(key) ?? ""));
  const group = parameters.get("group");
  return rows.findIndex((row) => row.first <= rank && rank <= row.last && (!thread || thread === (row.thread ?? thread)) && (!group || group === row.group));
}

/**
 * @param {Side} side
 * @param {number} row
 * @param {URLSearchParams} parameters
 * @returns {Selection | undefined}
 */
function selectionOf({ calls }, row, parameters) {
  if (!calls) return undefined;
  const [call, message] = ["call", "message"].map((key) => parseInt(parameters.get(key) ?? "", 10));
  const [at, start, end] = ["at", "start", "end"].map((key) => nanoseconds(parameters.get(key)));
  if (call in calls.start) return { call };
  if (message in calls.left) return { message };
  if (row >= 0 && start < end && Number.isFinite(end - start)) return { row, span: [start, end] };
  const nearest = row >= 0 && Number.isFinite(at) ? calls.nearest(row, at) : -1;
  return nearest >= 0 ? { call: nearest } : undefined;
}

/**
 * Words what an address asks for that the page lacks, so that the nearest view is not taken for it.
 * @param {Panel} panel
 * @param {URLSearchParams} parameters
 */
function lackOf({ time, addressedRow, side }, parameters) {
  const [from, to] = ["from", "to"].map((key) => nanoseconds(parameters.get(key)));
  // A partner outside the selection has no row, but can be selected by its number.
  const rowless = parameters.has("rank") && addressedRow < 0 && !parameters.has("call");
  return [
    rowless && `The link named a rank or thread that has no row in ${side.name}.`,
    (from >= time.high || to <= time.low) && `The link named a time outside this timeline, which runs from ${seconds(time.low)} s to ${seconds(time.high)} s.`,
  ].filter(Boolean).join(" ");
}

/**
 * Moves the panels from their first view to that of an address. Returns the one that it names, what it selects there,
 * and what is lacking.
 * @param {Panel[]} panels
 * @param {URLSearchParams} parameters
 */
export function followAddress(panels, parameters) {
  const panel = panels.find(({ side }) => String(side.number) === parameters.get("side")) ?? panels[0];
  const row = rowOf(panel.side, parameters);
  const selection = selectionOf(panel.side, row, parameters);
  if (selection) panel.zoomTo([selection]);
  if (row >= 0) panel.showRow(row);
  for (const each of panels) {
    each.addressedRow = each === panel ? row : -1;
    const [first, end] = (parameters.get(rowsKey(each)) ?? "").split("-").map(parseFloat);
    if (first < end && Number.isFinite(end)) each.rows.show(first, end);
  }
  const { time } = panel;
  const [from, to] = ["from", "to"].map((key) => nanoseconds(parameters.get(key)));
  if (Number.isFinite(from) || Number.isFinite(to)) time.show(Number.isFinite(from) ? from : time.low, Number.isFinite(to) ? to : time.high);
  return { panel, selection, lack: lackOf(panel, parameters) };
}

/**
 * A call is named by its rank and time, which hold in any page of the run, and by its index where those are not enough.
 * @param {Panel} panel
 * @returns {State}
 */
function selectionState({ side: { calls, rows, number }, selection, addressedRow }) {
  /** @type {(row: number) => State} */
  const place = (row) => ({ side: number > 1 && number, rank: rows[row]?.first, thread: rows[row]?.thread, group: rows[row]?.group });
  if (!selection || !calls) return place(addressedRow);
  if ("message" in selection) return { ...place(-1), message: selection.message };
  if ("span" in selection) return { ...place(selection.row), start: seconds(selection.span[0]), end: seconds(selection.span[1]) };
  const { call } = selection;
  const [row, start] = [calls.row[call], calls.start[call]];
  return { ...place(row), at: seconds(start), call: calls.nearest(row, start) !== call && call };
}

/**
 * Returns the state that followAddress turns into the present view.
 * @param {Panel[]} panels
 * @param {number[]} first the span of the first view
 * @returns {State}
 */
export function stateOf(panels, first) {
  const named = panels.find((panel) => panel.selection) ?? panels.find((panel) => panel.addressedRow >= 0);
  const state = named ? selectionState(named) : {};
  const { time } = panels[0];
  if (named?.selection || time.from !== first[0] || time.to !== first[1]) Object.assign(state, { from: seconds(time.from), to: seconds(time.to) });
  for (const panel of panels) {
    const { rows } = panel;
    const moved = rows.length < rows.high || (panel === named && rows.high > panel.legibleRows);
    state[rowsKey(panel)] = moved && `${+rows.from.toFixed(2)}-${+rows.to.toFixed(2)}`;
  }
  return state;
}
