// The histogram of message sizes.
import { element } from "waitall/dom.js";
import { bytes, count } from "waitall/format.js";
import { covered, note, notRecorded, numberCell, panels, table, traffic } from "waitall/communication/model.js";

export function sizesCard() {
  const all = traffic.flatMap((side) => side.sizes.bins);
  const edges = [...new Set(all.map((bin) => bin.least))].sort((a, b) => a - b);
  const [mostMessages, mostBytes] = [Math.max(1, ...all.map((bin) => bin.messages)), Math.max(1, ...all.map((bin) => bin.bytes))];
  const contents = traffic.map(({ sizes }, side) => {
    if (sizes.missing) return [notRecorded(sizes.missing)];
    if (!sizes.bins.length) return [note(`No point-to-point message was ${covered(side)}.`)];
    const rows = edges.map((least) => {
      const bin = sizes.bins.find((candidate) => candidate.least === least) ?? { messages: 0, bytes: 0 };
      return element("tr", {}, element("td", { "data-value": `${least}` }, least ? `${edge(least)} to < ${edge(2 * least)}` : "Empty"),
        barCell(bin.messages, mostMessages, count), barCell(bin.bytes, mostBytes, bytes));
    });
    return [table(["Size", "Messages", "Bytes"], 3, rows)];
  });
  return element("section", { class: "card comm-sizes" }, element("h2", {}, "Sizes of the program's messages"), panels(contents));
}

/** @param {number} power A power of two, which needs no decimals. */
const edge = (power) => bytes(power).replace(/\.0+/, "");

/**
 * @param {number} value
 * @param {number} most
 * @param {(value: number) => string} word
 */
function barCell(value, most, word) {
  const bar = element("span", { class: "comm-bar" });
  bar.style.width = value ? `max(1px, ${(100 * value) / most}%)` : "0";
  return numberCell(value, element("div", { class: "comm-measured" }, element("span", {}, word(value)), element("span", {}, bar)));
}
