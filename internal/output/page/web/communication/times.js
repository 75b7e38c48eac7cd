// How each rank, or each group of ranks, spent its time.
import { element, link } from "waitall/dom.js";
import { count, duration } from "waitall/format.js";
import { note, notRecorded, numberCell, panels, rankRange, table, textButton, traffic } from "waitall/communication/model.js";
import { isCutShort, profiles } from "waitall/profile/model.js";

/**
 * @import {Times} from "waitall/types/traffic.js"
 * @typedef {{part: string, ascending: boolean}} Order An empty part is the rank.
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

/**
 * Returns the rows that come first in an order. They are not joined, since a mean would hide the rank that is sought.
 * @param {Group[]} groups
 * @param {string[]} parts
 * @param {Order} order
 */
function sorted(groups, parts, { part, ascending }) {
  const at = columnOf(parts, part);
  const value = (/** @type {Group} */ group) => (at < 0 ? 0 : (ascending ? group.least : group.most)[at]);
  return groups.toSorted((a, b) => (ascending ? value(a) - value(b) : value(b) - value(a))).slice(0, MOST_ROWS);
}

/**
 * Two runs may have two names for the time outside MPI.
 * @param {string[]} parts
 * @param {string} part
 */
const columnOf = (parts, part) => parts.findIndex((other) => other === part || [other, part].every((name) => /^(computing|outside)$/.test(name)));

/**
 * @param {() => void} changed
 * @returns {import("waitall/communication/model.js").Part}
 */
export function timesCard(changed) {
  const all = traffic.map((side) => groupsOf(side.times));
  const block = Math.max(...traffic.map((side) => side.times.block));
  const back = element("button", { hidden: "" }, "All ranks");
  const body = element("div", { tabindex: "-1" });
  let [first, last] = [0, Infinity];
  /** @type {Order} */
  let order = { part: "", ascending: false };

  /**
   * @param {number} side
   * @param {string} part
   */
  function heading(side, part) {
    const button = textButton(TITLES[part] ?? "Rank", () => {
      order = { part, ascending: Boolean(part) && order.part === part && !order.ascending };
      update();
      /** @type {HTMLElement | null} */ (body.querySelector(`[data-side="${side}"] th[aria-sort] button`))?.focus();
    });
    button.name = part;
    if (part) button.prepend(element("i", { class: `comm-swatch comm-${part}` }));
    return button;
  }

  function show() {
    const chosen = all.map((groups) => groups.filter((group) => group.first >= first && group.first <= last));
    let width = block;
    while (!order.part && chosen.some((groups) => new Set(groups.map((group) => Math.floor(group.first / width))).size > MOST_ROWS)) width *= 2;
    const shown = chosen.map((groups, i) => (order.part ? sorted(groups, traffic[i].times.parts, order) : joined(groups, width)));
    const longest = Math.max(1, ...shown.flat().map((group) => group.sums.reduce((a, b) => a + b) / group.ranks));
    const open = (/** @type {Group} */ group) => {
      first = group.first - (group.first % width);
      last = first + width - 1;
      update();
      back.focus();
    };
    const contents = traffic.map(({ times: { missing, parts } }, side) => {
      if (missing) return [notRecorded(missing)];
      const rows = shown[side].map((group) => {
        const text = rankRange(group.first, group.last);
        const name = width > block && group.ranks > 1 ? textButton(text, () => open(group)) : link("timeline", { rank: group.first, side: side > 0 && 2 }, text);
        return row(name, group, parts, longest);
      });
      const made = table([heading(side, ""), "", ...parts.map((part) => heading(side, part))], 2, rows);
      const at = columnOf(parts, order.part);
      made.rows[0].cells[at < 0 ? 0 : at + 2].ariaSort = at < 0 || order.ascending ? "ascending" : "descending";
      const cut = order.part && rows.length < chosen[side].length;
      return [made, cut ? note(`These are the first ${rows.length} rows of ${count(chosen[side].length)}.`) : "", ...explanation(parts, isCutShort(profiles[side]))];
    });
    body.replaceChildren(...summary(width, block), panels(contents));
    back.hidden = last === Infinity;
  }

  function update() {
    show();
    changed();
  }
  back.addEventListener("click", () => {
    [first, last] = [0, Infinity];
    update();
    body.focus({ preventScroll: true });
  });

  return {
    cards: [element("section", { class: "card comm-wide comm-times" }, element("div", { class: "toolbar" }, element("h2", {}, "Time per rank"), back), body)],
    state: () => ({ ranks: last < Infinity && `${first}-${last}`, sort: order.part, reverse: order.ascending }),
    restore(parameters) {
      const range = /^(\d+)-(\d+)$/.exec(parameters.get("ranks") ?? "")?.slice(1).map(Number);
      [first, last] = range && range[0] <= range[1] ? range : [0, Infinity];
      const part = traffic.flatMap((side) => side.times.parts).find((other) => other === parameters.get("sort")) ?? "";
      order = { part, ascending: Boolean(part) && parameters.has("reverse") };
      show();
    },
  };
}

/**
 * @param {HTMLElement} name
 * @param {Group} group
 * @param {string[]} parts
 * @param {number} longest
 */
function row(name, group, parts, longest) {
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

/**
 * @param {string[]} parts
 * @param {boolean} cutShort
 */
function explanation(parts, cutShort) {
  if (parts.includes("totalcpu")) return [note("No MPI calls were recorded, so this is CPU time from samples.")];
  const rest = cutShort
    ? "from MPI_Init on. The rest is time in the MPI calls that returned, that one included."
    : "from MPI_Init to MPI_Finalize. The rest is time in MPI calls, those two included.";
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
