// Where the time in MPI went: by call site, by communicator and by file.
import { element } from "waitall/dom.js";
import { bytes, count, duration } from "waitall/format.js";
import { covered, note, notRecorded, numberCell, panels, table, traffic } from "waitall/communication/model.js";
import { functionLink } from "waitall/profile/names.js";

/** @import {CallSite, Communicator, File, Site} from "waitall/types/traffic.js" */

const FIRST_ROWS = 10;
const SUMS = "Time includes Wait, and both are sums over ranks.";

/**
 * Returns a cell, which is empty for a value that is not known.
 * @param {(value: number) => string} word
 */
const cellOf = (word) => (/** @type {number} */ value) => (value < 0 ? element("td") : numberCell(value, word(value)));
const [countCell, timeCell, bytesCell] = [count, duration, bytes].map(cellOf);

/** @param {CallSite | Communicator} cost */
const costCells = ({ calls, time, wait, bytes: size }) => [countCell(calls), timeCell(time), timeCell(wait), bytesCell(size)];

/** @param {Site} site */
function siteName({ call, caller, line }) {
  // A name that was cut leads nowhere.
  const name = caller.endsWith("…") ? element("span", { class: "comm-cut", title: caller }, caller) : functionLink(caller, { metric: "mpitime" });
  return element("span", { class: "comm-name" }, element("span", {}, call, line && ` at ${line}`, " in "), name);
}

/** @param {CallSite} row */
const siteCells = (row) => [element("td", {}, siteName(row.site)), ...costCells(row), timeCell(row.least), timeCell(row.most)];

/** @param {Communicator} row */
const communicatorCells = (row) => [
  element("td", {}, row.name, row.creator ? element("small", {}, siteName(row.creator)) : ""), ...costCells(row), countCell(row.size), countCell(row.count),
];

/** @param {File} file */
const fileCells = ({ name, calls, written, read, time, wait, bandwidth }) => [
  element("td", {}, name), countCell(calls), bytesCell(written), bytesCell(read), timeCell(time), timeCell(wait), bytesCell(bandwidth),
];

/**
 * Returns a card that opens on each side's first rows, or none if no side has a row.
 * @template Row
 * @param {{missing: string, rows: Row[], omitted: number}[]} lists
 * @param {(row: Row) => HTMLElement[]} cells
 * @param {{command: string, title: string, columns: string[], meaning: string, remarks?: string[]}} words
 */
function listCard(lists, cells, { command, title, columns, meaning, remarks = [] }) {
  if (!lists.some(({ rows, omitted }) => rows.length + omitted)) return [];
  const all = element("input", { type: "checkbox", name: command });
  const body = element("div");
  function show() {
    body.replaceChildren(panels(lists.map(({ missing, rows, omitted }, side) => {
      if (missing) return [notRecorded(missing)];
      const [shown, total] = [all.checked ? rows : rows.slice(0, FIRST_ROWS), rows.length + omitted];
      return [
        total ? table(columns, 1, shown.map((row) => element("tr", {}, ...cells(row)))) : note(`None was ${covered(side)}.`),
        shown.length < total ? note(`These are the first ${shown.length} of the ${count(total)} that erprint -${command} lists.`) : "",
        remarks[side] ? note(remarks[side]) : "",
      ];
    })));
  }
  all.addEventListener("change", show);
  const more = lists.some(({ rows }) => rows.length > FIRST_ROWS) ? element("label", {}, all, " More rows") : "";
  const card = element("section", { class: `card comm-wide comm-list comm-${command}` },
    element("div", { class: "toolbar" }, element("h2", {}, title), more), body, note(`${SUMS} ${meaning}`));
  return [{ card, all, show }];
}

/**
 * @param {() => void} changed
 * @returns {import("waitall/communication/model.js").Part}
 */
export function listCards(changed) {
  const lists = [
    ...listCard(traffic.map((side) => side.callSites), siteCells, {
      command: "callsites", title: "Call sites", columns: ["Site", "Calls", "Time", "Wait", "Bytes", "Least of a rank", "Most of a rank"],
      meaning: "The least and the most are of one rank's time.",
    }),
    ...listCard(traffic.map((side) => side.communicators), communicatorCells, {
      command: "communicators", title: "Communicators", columns: ["Name, and maker", "Calls", "Time", "Wait", "Bytes", "Size", "Count"],
      meaning: "Those alike in name, size and maker share a row, which counts them.",
      remarks: traffic.map(({ noCommunicator: time }) => (time ? `Calls on no communicator, such as MPI_Init, took ${duration(time)} more.` : "")),
    }),
    ...listCard(traffic.map((side) => side.files), fileCells, {
      command: "files", title: "Files", columns: ["File", "Calls", "Written", "Read", "Time", "Wait", "Per second"],
      meaning: "Bytes per second go by the rank that took longest.",
    }),
  ];
  for (const { all } of lists) all.addEventListener("change", changed);
  return {
    cards: lists.map(({ card }) => card),
    state: () => ({ more: lists.filter(({ all }) => all.checked).map(({ all }) => all.name) }),
    restore(parameters) {
      for (const { all, show } of lists) {
        all.checked = parameters.getAll("more").includes(all.name);
        show();
      }
    },
  };
}
