// How each rank, or each group of ranks, spent its time.
import { element, link } from "waitall/dom.js";
import { count, duration } from "waitall/format.js";
import { note, notRecorded, numberCell, panels, rankRange, table, traffic } from "waitall/communication/model.js";

/**
 * @import {Times} from "waitall/types/traffic.js"
 * @typedef {{first: number, last: number, ranks: number, sums: number[], least: number[], most: number[]}} Group
 */

const MOST_ROWS = 32;
/** @type {Record<string, string>} */
const TITLES = {
  computing: "Computing", outside: "Outside MPI", totalcpu: "CPU time", mpiwork: "MPI work",
  mpilatesender: "Late sender", mpilatereceiver: "Late receiver", mpicollwait: "Collective wait",
};

/**
 * @param {Times} times
 * @returns {Group[]}
 */
function groupsOf({ block, rows, parts }) {
  return rows.map((row) => {
    const [first, last, ranks] = block === 1 ? [row[0], row[0], 1] : row;
    const [sums, least, most] = [0, 1, 2].map((i) => (block === 1 ? row.slice(1) : row.slice(3 + i * parts.length, 3 + (i + 1) * parts.length)));
    return { first, last, ranks, sums, least, most };
  });
}

/**
 * Joins the groups that lie within the same multiple of `width` ranks.
 * @param {Group[]} groups
 * @param {number} width
 */
function joined(groups, width) {
  /** @type {Map<number, Group>} */
  const wide = new Map();
  for (const group of groups) {
    const at = Math.floor(group.first / width);
    const before = wide.get(at);
    wide.set(at, !before ? group : {
      first: before.first, last: group.last, ranks: before.ranks + group.ranks,
      sums: before.sums.map((sum, i) => sum + group.sums[i]),
      least: before.least.map((value, i) => Math.min(value, group.least[i])),
      most: before.most.map((value, i) => Math.max(value, group.most[i])),
    });
  }
  return [...wide.values()];
}

export function timesCard() {
  const all = traffic.map((side) => groupsOf(side.times));
  const block = Math.max(...traffic.map((side) => side.times.block));
  const back = element("button", { hidden: "" }, "All ranks");
  const body = element("div", { tabindex: "-1" });

  /**
   * @param {number} first
   * @param {number} end
   */
  function show(first, end) {
    const chosen = all.map((groups) => groups.filter((group) => group.first >= first && group.first < end));
    let width = block;
    while (chosen.some((groups) => new Set(groups.map((group) => Math.floor(group.first / width))).size > MOST_ROWS)) width *= 2;
    const shown = chosen.map((groups) => joined(groups, width));
    const longest = Math.max(1, ...shown.flat().map((group) => group.sums.reduce((a, b) => a + b) / group.ranks));
    const open = width === block ? undefined : (/** @type {Group} */ group) => {
      const start = group.first - (group.first % width);
      show(start, start + width);
      back.focus();
    };
    const contents = traffic.map(({ times }, i) => {
      if (times.missing) return [notRecorded(times.missing)];
      const rows = shown[i].map((group) => row(group, times.parts, longest, open));
      const made = table(["Rank", "", ...times.parts.map((part) => TITLES[part])], 2, rows);
      times.parts.forEach((part, n) => made.rows[0].cells[n + 2].prepend(element("i", { class: `comm-swatch comm-${part}` })));
      return [element("div", { class: "comm-scroll" }, made), ...explanation(times.parts)];
    });
    body.replaceChildren(...summary(width, block), panels(contents));
    back.hidden = end === Infinity;
  }
  back.addEventListener("click", () => {
    show(0, Infinity);
    body.focus({ preventScroll: true });
  });
  show(0, Infinity);
  return element("section", { class: "card comm-times" }, element("div", { class: "toolbar" }, element("h2", {}, "Time per rank"), back), body);
}

/**
 * @param {Group} group
 * @param {string[]} parts
 * @param {number} longest
 * @param {((group: Group) => void) | undefined} open
 */
function row(group, parts, longest, open) {
  const text = rankRange(group.first, group.last);
  const name = open && group.ranks > 1 ? element("button", {}, text) : link("timeline", { rank: `${group.first}` }, text);
  if (open && group.ranks > 1) name.addEventListener("click", () => open(group));
  const means = group.sums.map((sum) => Math.round(sum / group.ranks));
  const stack = element("div", { class: "comm-stack" }, ...parts.map((part, i) => {
    const piece = element("span", { class: `comm-${part}`, title: `${TITLES[part]}: ${duration(means[i])}` });
    piece.style.width = `${(100 * means[i]) / longest}%`;
    return piece;
  }));
  const cells = means.map((mean, i) => {
    const [least, most] = [duration(group.least[i]), duration(group.most[i])];
    return numberCell(mean, duration(mean), least === most ? "" : element("small", {}, `${least} – ${most}`));
  });
  return element("tr", {}, element("td", {}, name), element("td", {}, stack), ...cells);
}

/** @param {string[]} parts */
function explanation(parts) {
  if (parts.includes("totalcpu")) return [note("No MPI calls were recorded, so this is CPU time from samples.")];
  const rest = "from MPI_Init to MPI_Finalize. The rest is time in MPI calls, those two included.";
  if (parts.includes("computing")) return [note(`Computing is the main thread's time outside MPI, ${rest}`)];
  if (parts.includes("outside")) return [note(`Outside MPI is the main thread's computing, blocking and waiting for a core or in OpenMP, ${rest}`)];
  return [note("Computing is left out: a filter or a selection of threads chooses calls, and not the time between them.")];
}

/**
 * @param {number} width
 * @param {number} block
 */
function summary(width, block) {
  if (width === 1) return [];
  const more = width > block ? ["Choose a group to open it."] : ["For single ranks, write a page with ", element("code", {}, "erprint -rank_select 0-999 -html FILE"), "."];
  return [element("p", { class: "note comm-summed" }, `Each row is the mean of up to ${count(width)} ranks, with the least and the most. `, ...more)];
}
