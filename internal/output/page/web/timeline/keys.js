// Lets the keyboard zoom, pan and select.
import { computingBehind } from "waitall/timeline/between.js";

/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Actions} from "waitall/timeline/view.js" */

/** What the mouse and the keys do. */
export const hints = [
  ["Drag, wheel", "Zoom"],
  ["Shift + drag", "Pan"],
  ["Click", "Select a call, a message or computing"],
  ["+ −", "Zoom in time"],
  ["A D", "Pan in time"],
  ["] [", "Zoom in ranks"],
  ["W S", "Pan in ranks"],
  ["← → ↑ ↓", "Select a call"],
  ["Enter", "Go to the call waited for"],
  ["C", "Go to the computing behind a wait"],
  ["Z", "Zoom to what is selected"],
  ["0", "Back to the first view"],
];

/**
 * Returns the call one step along or across the rows from another, or from the middle of the view.
 * @param {Panel} panel
 * @param {number} from a call, or -1
 * @param {number} along
 * @param {number} across
 */
function neighbour({ side: { calls, rows }, time, frame }, from, along, across) {
  if (!calls) return -1;
  const selected = from >= 0 && from < calls.drawn;
  if (selected && along) return from + along < calls.drawn && calls.row[from + along] === calls.row[from] ? from + along : from;
  const moment = selected ? (Math.max(calls.start[from], time.from) + Math.min(calls.end[from], time.to)) / 2 : (time.from + time.to) / 2;
  for (let row = selected ? calls.row[from] + across : frame.firstRow; rows[row]; row += selected ? across : 1) {
    const call = calls.nearest(row, moment);
    if (call >= 0) return call;
  }
  return from;
}

/**
 * @param {Panel} panel
 * @param {Actions} actions
 */
export function listenToKeys(panel, { select, go, reset }) {
  const { time, rows, side: { calls } } = panel;
  const current = () => (panel.selection && "call" in panel.selection ? panel.selection.call : -1);
  /** @type {(along: number, across: number) => void} */
  const step = (along, across) => {
    const call = neighbour(panel, current(), along, across);
    if (!calls || call < 0 || call >= calls.drawn) return;
    select({ call });
    time.reveal(calls.start[call], calls.end[call]);
    rows.reveal(calls.row[call] + 0.5, calls.row[call] + 0.5);
  };
  /** @type {(factor: number) => void} */
  const zoom = (factor) => {
    const start = calls?.start[current()] ?? NaN;
    time.zoom(factor, start >= time.from && start <= time.to ? start : undefined);
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
    a: () => time.pan(-time.length / 5),
    d: () => time.pan(time.length / 5),
    "]": () => rows.zoom(0.5),
    "[": () => rows.zoom(2),
    w: () => rows.pan(-Math.ceil(rows.length / 5)),
    s: () => rows.pan(Math.ceil(rows.length / 5)),
    z: () => panel.selection && go(panel.selection, [panel.selection]),
    0: reset,
    arrowleft: () => step(-1, 0),
    arrowright: () => step(1, 0),
    arrowup: () => step(0, -1),
    arrowdown: () => step(0, 1),
    escape: () => select(),
    enter: () => {
      const cause = calls?.cause(current()) ?? -1;
      if (cause >= 0) go({ call: cause }, [{ call: current() }, { call: cause }]);
    },
    c: () => {
      const behind = calls && computingBehind(calls, current());
      if (behind) go(behind, [{ call: current() }, behind]);
    },
  };
  panel.canvas.addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    // AltGr, which types brackets on many keyboards, may come as Ctrl and Alt together.
    if (!action || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    event.preventDefault();
    action();
  });
}
