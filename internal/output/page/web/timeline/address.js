// Reads and writes addresses such as #timeline?rank=3&from=1.5&to=1.6&at=1.55.
import { seconds } from "waitall/timeline/side.js";

/** @import {Panel} from "waitall/timeline/panel.js" */

/**
 * Moves the view to an address, and returns the call that it selects on a panel, or -1.
 * @param {Panel} panel
 * @param {URLSearchParams} parameters
 */
export function followAddress(panel, parameters) {
  const { time, side } = panel;
  const [rank, thread, from, to, at] = ["rank", "thread", "from", "to", "at"].map((name) => parseFloat(parameters.get(name) ?? ""));
  const group = parameters.get("group");
  const row = side.rows.findIndex((other) =>
    other.first <= rank && rank <= other.last && (!thread || thread === (other.thread ?? thread)) && (!group || group === other.group));
  const call = row >= 0 && side.calls && Number.isFinite(at) ? side.calls.nearest(row, Math.round(at * 1e9)) : -1;
  if (call >= 0) panel.zoomTo([call]);
  if (row >= 0) panel.showRow(row);
  panel.addressedRow = row;
  if (Number.isFinite(from) || Number.isFinite(to)) {
    time.show(Number.isFinite(from) ? Math.round(from * 1e9) : time.low, Number.isFinite(to) ? Math.round(to * 1e9) : time.high);
  }
  return call;
}

/**
 * Returns the address of the present view.
 * @param {Panel} panel
 * @param {boolean} second whether the panel is the second of a comparison
 */
export function addressOf({ time, rows, selection, side: { calls, allRows } }, second) {
  const parameters = new URLSearchParams();
  const call = calls && selection && "call" in selection && selection.call < calls.drawn ? selection.call : -1;
  if (call >= 0 || rows.length < rows.high) {
    const { first, thread, group } = allRows[calls?.row[call] ?? Math.floor((rows.from + rows.to) / 2)];
    parameters.set("rank", String(first));
    if (thread) parameters.set("thread", String(thread));
    if (group) parameters.set("group", group);
  }
  parameters.set("from", seconds(time.from));
  parameters.set("to", seconds(time.to));
  if (calls && call >= 0) parameters.set("at", seconds(calls.start[call]));
  if (second) parameters.set("side", "2");
  return `#timeline?${parameters}`;
}
