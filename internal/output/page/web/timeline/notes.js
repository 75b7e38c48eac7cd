// Says where the picture has summed or thinned, and how to get the detail.
import { element } from "waitall/dom.js";
import { count, duration } from "waitall/format.js";
import { seconds } from "waitall/timeline/side.js";

/** @import {Frame} from "waitall/timeline/frame.js" */
/** @import {Side} from "waitall/timeline/side.js" */
/** @import {Row} from "waitall/types/timeline.js" */

/** @param {string} word */
const quoted = (word) => (/^[\w./,:+=@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** @param {Row[]} rows */
function rankList(rows) {
  /** @type {number[][]} */
  const ranges = [];
  for (const { first, last } of rows.toSorted((a, b) => a.first - b.first)) {
    const open = ranges.at(-1);
    if (open && first <= open[1] + 1) open[1] = Math.max(open[1], last);
    else ranges.push([first, last]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/**
 * Returns a note that the side is summed, with the command for a page of what is in view.
 * @param {Side} side
 * @param {NonNullable<Side["heat"]>} heat
 */
export function summedNote(side, { start, width, bins, load, room }) {
  const most = side.rows.reduce((ranks, row) => Math.max(ranks, row.last - row.first + 1), 1);
  const command = element("code", { class: "timeline-command" });
  const advice = element("span");
  const root = element("p", { class: "note timeline-summed" },
    `${count(side.count)} calls do not fit in one page, so they are summed over bins of ${duration(width)}`,
    most > 1 ? ` and groups of up to ${count(most)} ranks` : "",
    ", without messages. This command writes a page of the part in view. ", advice, command);
  /** @param {Frame} frame */
  const update = (frame) => {
    const span = `${seconds(Math.max(Math.floor(frame.from), 0))}-${seconds(Math.max(Math.ceil(frame.to), 1))}`;
    const ranks = rankList(side.rows.slice(frame.firstRow, frame.endRow));
    const paths = side.experiments.map((path) => (path.startsWith("-") ? `./${path}` : path));
    const words = ["erprint", ...side.arguments, "-rank_select", ranks, "-time_select", span, "-html", "detail.html", ...paths];
    const [first, end] = [Math.max(Math.floor((frame.from - start) / width), 0), Math.min(Math.ceil((frame.to - start) / width), bins)];
    let inView = 0;
    for (let row = frame.firstRow; row < frame.endRow; row++) {
      for (let bin = first; bin < end; bin++) inView += load[row * bins + bin];
    }
    advice.textContent = inView > room ? "It may be summed too, unless you zoom in first. " : "It is likely to have every call. ";
    command.textContent = words.map(quoted).join(" ");
  };
  return { root, update };
}

/**
 * Words what one drawing has averaged or left out.
 * @param {{dense: boolean, piling: boolean, together: number, functions: boolean}} bars
 * @param {number} arrows
 * @param {number} messages
 * @param {number} [joined] the width of the bins in which stretches were joined
 */
export function drawingNote({ dense, piling, together, functions }, arrows, messages, joined) {
  return [
    dense && (piling ? "Heights show each kind's share of the time." : "Colours are blended by each kind's share of the time."),
    together > 1 && `Each line of pixels is the mean of ${count(together)} rows.`,
    functions && "Functions are known from clock samples, each of which colours the computing since the one before.",
    joined && `Waits outside MPI are averaged over about ${duration(joined)}.`,
    arrows < messages && `Arrows are thinned to ${count(arrows)} of ${count(messages)} messages; zoom in for all.`,
  ].filter(Boolean).join(" ");
}
