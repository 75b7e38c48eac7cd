// The function list. It draws only its first rows, so that any number of functions is quick.
import { element } from "waitall/dom.js";
import { count } from "waitall/format.js";
import { columnMenu, openingColumns } from "waitall/overview/columns.js";
import { CHANGE, arrange, presence, valuesOf } from "waitall/overview/rows.js";
import { card, note, searchBox, sideCells } from "waitall/profile/cells.js";
import { comparing, metrics, noiseNote, profiles, sideTitles, total, whyNoMetrics } from "waitall/profile/model.js";
import { functionLink } from "waitall/profile/names.js";

/**
 * @typedef {import("waitall/overview/columns.js").Column} Column
 * @typedef {import("waitall/overview/rows.js").Order} Order
 */

const FIRST_ROWS = 100;
const MORE_ROWS = 500;

/**
 * @param {Column[]} columns
 * @param {Order} order
 * @param {(order: Order) => void} sort
 */
function headings(columns, order, sort) {
  /**
   * @param {string} title
   * @param {string} key
   * @param {Column} [column]
   */
  function heading(title, key, column, part = 0) {
    const current = order.column === column && (!column || order.part === part);
    const button = element("button", { "data-key": key }, title);
    button.addEventListener("click", () => sort({ column, part, reverse: current && !order.reverse }));
    const cell = element("th", { scope: "col", class: column ? "number" : "" }, button);
    if (current) cell.ariaSort = order.reverse === Boolean(column) ? "ascending" : "descending";
    return cell;
  }
  const groups = element("tr", { class: "groups" }, element("td"));
  const titles = element("tr", {}, heading("Name", "name"));
  columns.forEach((column, i) => {
    const { key, metric, title } = column;
    const group = element("th", { scope: "colgroup", title: metric.meaning }, comparing ? `${title} ${metric.title}` : metric.title);
    if (comparing) {
      group.colSpan = 3;
      titles.append(...[...sideTitles, "Change"].map((name, part) => heading(name, `${key}.${name.toLowerCase()}`, column, part)));
    } else {
      titles.append(heading(title, key, column));
      if (columns[i - 1]?.metric === metric) return;
      group.colSpan = columns[i + 1]?.metric === metric ? 2 : 1;
    }
    groups.append(group);
  });
  return [groups, titles];
}

/**
 * @param {import("waitall/profile/model.js").Func[]} shown
 * @param {Column[]} columns
 * @param {Order} order
 */
function bodyRows(shown, columns, order) {
  const present = presence(columns);
  const wholes = columns.map((column) => Math.max(...valuesOf(total, column)));
  const preferred = order.column ? [order.column, ...columns] : columns;
  return shown.map((func) => {
    const metric = preferred.find((column) => valuesOf(func, { ...column, flavour: "i" }).some(Boolean))?.metric;
    const name = element("div", {}, functionLink(func.name, metric?.keyword ?? ""));
    const [was, is] = present(func);
    if (comparing && was !== is && func !== total) name.append(element("small", {}, is ? "new" : "gone"));
    const cells = columns.flatMap((column, i) => sideCells(valuesOf(func, column), func === total ? 0 : wholes[i], column.metric));
    return element("tr", { class: func === total ? "total" : "" }, element("td", { class: "profile-names" }, name), ...cells);
  });
}

function footnotes() {
  const omitted = Math.max(...profiles.map((p) => p.functions.omitted));
  const notes = [note("Exclusive values are a function's own; inclusive values add all that it calls. Both are summed over ranks.")];
  if (comparing && metrics.some((m) => m.keyword === "totalcpu")) notes.push(note(noiseNote));
  if (omitted > 0) {
    notes.push(note(`The ${count(omitted)} smallest functions are left out, though counted in their callers. erprint -functions lists all, and -filters narrows the page.`));
  }
  return notes;
}

export function functionList() {
  if (metrics.length === 0) return card("Functions", note(whyNoMetrics));
  const { opening } = profiles[0];
  const columns = openingColumns();
  const part = comparing ? CHANGE : 0;
  /** @type {Order} */
  let order = { column: opening.sort === "name" ? undefined : (columns.find((c) => c.key === opening.sort) ?? columns[0]), part, reverse: opening.reverse };
  /** @type {import("waitall/profile/model.js").Func[]} */
  let sorted = [];
  let limit = FIRST_ROWS;

  const search = searchBox("Search functions");
  const status = element("span", { class: "note", role: "status" });
  const [head, body] = [element("thead"), element("tbody")];
  const more = element("button", { id: "overview-more" }, "Show more");
  const { button, menu } = columnMenu(columns, () => sort(order.column && !columns.includes(order.column) ? { column: columns[0], part, reverse: false } : order));

  function fill() {
    const sought = search.value.trim().toLowerCase();
    const found = sought ? sorted.filter((func) => func.name.toLowerCase().includes(sought)) : sorted;
    body.replaceChildren(...bodyRows([total, ...found.slice(0, limit)], columns, order));
    more.hidden = found.length <= limit;
    status.textContent = `${more.hidden ? "" : `The first ${count(limit)} of `}${count(found.length)} ${sought ? "found" : "in all"}`;
  }

  /** @param {Order} next */
  function sort(next) {
    const focused = head.contains(document.activeElement);
    [order, sorted] = [next, arrange(columns, next)];
    head.replaceChildren(...headings(columns, order, sort));
    if (focused) head.querySelector("[aria-sort]")?.querySelector("button")?.focus();
    fill();
  }

  search.addEventListener("input", () => {
    limit = FIRST_ROWS;
    fill();
  });
  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    fill();
  });
  sort(order);
  return element(
    "section",
    { id: "overview-list", class: "card" },
    element("div", { class: "toolbar" }, element("h2", {}, comparing ? "Changes by function" : "Functions"), status, search, button),
    menu,
    element("div", { class: "profile-scroll" }, element("table", { id: "overview-functions", class: comparing ? "compared" : "" }, head, body)),
    more,
    ...footnotes(),
  );
}
