// The function list. It draws only its first rows, so that any number of functions is quick.
import { keep } from "waitall/address.js";
import { element, framed } from "waitall/dom.js";
import { count } from "waitall/format.js";
import { columnMenu, columnsOf } from "waitall/overview/columns.js";
import { arrange, orderKey, orderOf, presence, valuesOf } from "waitall/overview/rows.js";
import { note, searchBox, sideCells } from "waitall/profile/cells.js";
import { comparing, metrics, metricsOf, noiseNote, profiles, sideTitles, total, whyNotFound } from "waitall/profile/model.js";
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
    const shownIn = preferred.find((column) => valuesOf(func, { ...column, flavour: "i" }).some(Boolean))?.metric;
    const metric = shownIn ?? metricsOf(func)[0];
    const name = element("div", {}, functionLink(func.name, { metric: metric?.keyword }));
    const [was, is] = present(func);
    if (!was && !is && metric && func !== total) name.append(element("small", { title: "It is zero in these columns" }, `has ${metric.title}`));
    else if (comparing && was !== is && func !== total) name.append(element("small", {}, is ? "new" : "gone"));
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

/** @param {Column[]} columns */
const keysOf = (columns) => columns.map(({ key }) => key).join(":") || "name";

/** Returns the list's card, and the function that sets it from an address. */
export function functionList() {
  const columns = columnsOf();
  let order = orderOf(null, columns);
  /** @type {import("waitall/profile/model.js").Func[]} */
  let sorted = [];
  let limit = FIRST_ROWS;

  const search = searchBox("Search functions");
  const status = element("span", { class: "note", role: "status" });
  const [head, body] = [element("thead"), element("tbody")];
  const more = element("button", { id: "overview-more" }, "Show more");
  const nothing = note(whyNotFound);
  const { button, menu, tick } = columnMenu(columns, () => sort(orderOf(orderKey(order), columns)));

  function fill() {
    const sought = search.value.trim().toLowerCase();
    const present = presence(columns);
    const found = sorted.filter((func) => (sought ? func.name.toLowerCase().includes(sought) : present(func).includes(true)));
    body.replaceChildren(...bodyRows([total, ...found.slice(0, limit)], columns, order));
    more.hidden = found.length <= limit;
    nothing.hidden = !sought || found.length > 0;
    status.textContent = `${more.hidden ? "" : `The first ${count(limit)} of `}${count(found.length)} ${sought ? "found" : "in all"}`;
    keep("overview", {
      metrics: keysOf(columns) !== keysOf(columnsOf()) && keysOf(columns),
      sort: orderKey(order) !== orderKey(orderOf(null, columns)) && orderKey(order),
      search: search.value,
      rows: limit !== FIRST_ROWS && limit,
    });
  }

  /** @param {Order} next */
  function sort(next) {
    const focused = head.contains(document.activeElement);
    [order, sorted] = [next, arrange(columns, next)];
    head.replaceChildren(...headings(columns, order, sort));
    if (focused) head.querySelector("[aria-sort]")?.querySelector("button")?.focus();
    fill();
  }

  /** @param {URLSearchParams} parameters */
  function show(parameters) {
    columns.splice(0, columns.length, ...columnsOf(parameters.get("metrics")?.split(":")));
    tick();
    search.value = parameters.get("search") ?? "";
    limit = Math.max(parseInt(parameters.get("rows") ?? "") || 0, FIRST_ROWS);
    sort(orderOf(parameters.get("sort"), columns));
    if (parameters.size > 0) root.scrollIntoView();
  }

  search.addEventListener("input", () => {
    limit = FIRST_ROWS;
    fill();
  });
  more.addEventListener("click", () => {
    limit += MORE_ROWS;
    fill();
  });
  const root = element(
    "section",
    { id: "overview-list", class: "card" },
    element("div", { class: "toolbar" }, element("h2", {}, comparing ? "Changes by function" : "Functions"), status, search, button),
    menu,
    framed(element("table", { id: "overview-functions", class: comparing ? "compared" : "" }, head, body)),
    nothing,
    more,
    ...footnotes(),
  );
  return { root, show };
}
