// The pairs of ranks with the most traffic. They are single ranks, whatever a cell of the heat map sums.
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";
import { note, numberCell, table, textButton } from "waitall/communication/model.js";

const BUSIEST = 10;

/**
 * @param {import("waitall/types/traffic.js").Matrix} matrix
 * @param {import("waitall/communication/viewport.js").Viewport} viewport
 * @param {boolean} inBytes
 * @param {() => void} revealed
 */
export function busiestPairs({ block, cells, mostBytes, mostMessages }, viewport, inBytes, revealed) {
  const known = block === 1 ? cells : inBytes ? mostBytes : mostMessages;
  const at = inBytes ? 3 : 2;
  const most = known.filter(viewport.inView()).sort((a, b) => b[at] - a[at]).slice(0, BUSIEST);
  const rows = most.map(([from, to, messages, size]) => {
    const button = textButton(`${from}`, () => {
      viewport.reveal(from, to);
      revealed();
    });
    button.title = button.ariaLabel = `Show the cell from ${from} to ${to}`;
    return element("tr", {}, element("td", {}, button), element("td", {}, `${to}`), numberCell(messages, count(messages)), numberCell(size, bytes(size)));
  });
  const lacking = block > 1 && rows.length < BUSIEST ? note(`This page holds only the ${known.length} busiest pairs of the whole run.`) : "";
  return rows.length ? [table(["From", "To", "Messages", "Bytes"], 2, rows), lacking] : [lacking || note("None to show.")];
}
