// Where the time in MPI went: by call site, by communicator and by file.
import { element, link } from "waitall/dom.js";
import { bytes, count, duration } from "waitall/format.js";
import { note, notRecorded, numberCell, panels, table, traffic } from "waitall/communication/model.js";

/** @import {CallSite, Communicator, File, Site} from "waitall/types/traffic.js" */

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
  const name = caller.endsWith("…") ? caller : link("flame", { function: caller, metric: "mpitime" }, caller);
  return element("span", { class: "comm-name", title: caller }, call, line && ` at ${line}`, " in ", name);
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
 * Returns a card, or none if no side has a row.
 * @template Row
 * @param {{missing: string, rows: Row[], omitted: number}[]} lists
 * @param {(row: Row) => HTMLElement[]} cells
 * @param {{command: string, title: string, columns: string[], meaning: string, remarks?: string[]}} words
 */
function cards(lists, cells, { command, title, columns, meaning, remarks = [] }) {
  if (!lists.some(({ rows, omitted }) => rows.length + omitted)) return [];
  const contents = lists.map(({ missing, rows, omitted }, side) => (missing ? [notRecorded(missing)] : [
    rows.length + omitted ? table(columns, 1, rows.map((row) => element("tr", {}, ...cells(row)))) : note("None was used."),
    omitted ? note(`erprint -${command} lists ${count(omitted)} more.`) : "",
    remarks[side] ? note(remarks[side]) : "",
  ]));
  return [element("section", { class: `card comm-wide comm-list comm-${command}` }, element("h2", {}, title), panels(contents), note(`${SUMS} ${meaning}`))];
}

export const listCards = () => [
  ...cards(traffic.map((side) => side.callSites), siteCells, {
    command: "callsites", title: "Call sites", columns: ["Site", "Calls", "Time", "Wait", "Bytes", "Least of a rank", "Most of a rank"],
    meaning: "The least and the most are of one rank's time.",
  }),
  ...cards(traffic.map((side) => side.communicators), communicatorCells, {
    command: "communicators", title: "Communicators", columns: ["Name, and maker", "Calls", "Time", "Wait", "Bytes", "Size", "Count"],
    meaning: "Those alike in name, size and maker share a row, which counts them.",
    remarks: traffic.map(({ noCommunicator: time }) => (time ? `Calls on no communicator, such as MPI_Init, took ${duration(time)} more.` : "")),
  }),
  ...cards(traffic.map((side) => side.files), fileCells, {
    command: "files", title: "Files", columns: ["File", "Calls", "Written", "Read", "Time", "Wait", "Per second"],
    meaning: "Bytes per second go by the rank that took longest.",
  }),
];
