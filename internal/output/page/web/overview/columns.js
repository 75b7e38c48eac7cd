// The columns that the function list can show, and the menu that chooses them.
import { element } from "waitall/dom.js";
import { metrics, profiles } from "waitall/profile/model.js";

/**
 * @typedef {object} Column
 * @property {string} key As in -metrics: "e.totalcpu".
 * @property {import("waitall/types/profile.js").Metric} metric
 * @property {import("waitall/profile/model.js").Flavour} flavour
 * @property {string} title
 */

/** @type {Column[]} */
const all = metrics.flatMap((metric) => [
  { key: `e.${metric.keyword}`, metric, flavour: "e", title: "Excl." },
  { key: `i.${metric.keyword}`, metric, flavour: "i", title: "Incl." },
]);

/**
 * Returns the columns of some keys, of which "name" asks for none. By default they are those that were chosen with -metrics.
 * @param {string[]} [keys]
 * @returns {Column[]}
 */
export function columnsOf(keys) {
  const chosen = [...new Set(keys ?? profiles[0].opening.columns)].flatMap((key) => all.filter((column) => column.key === key));
  if (chosen.length > 0 || keys?.includes("name")) return chosen;
  return keys ? columnsOf() : all.slice(0, 2);
}

/**
 * Returns a menu that changes `shown` in place, and `tick`, which makes it follow other changes.
 * @param {Column[]} shown
 * @param {() => void} changed
 */
export function columnMenu(shown, changed) {
  /** @param {Column} column */
  function checkbox(column) {
    const box = element("input", { type: "checkbox", value: column.key, "aria-label": `${column.title} ${column.metric.title}` });
    box.addEventListener("change", () => {
      const sibling = shown.findIndex((other) => other.metric === column.metric);
      if (!box.checked) shown.splice(shown.indexOf(column), 1);
      else shown.splice(sibling < 0 ? shown.length : sibling + Number(column.flavour === "i"), 0, column);
      changed();
    });
    return element("label", {}, box, column.title);
  }
  const rows = metrics.map((metric) =>
    element("div", { title: `${metric.keyword}: ${metric.meaning}` }, element("span", {}, metric.title), ...all.filter((c) => c.metric === metric).map(checkbox)),
  );
  const menu = element("div", { id: "overview-menu", hidden: "" }, ...rows);
  const button = element("button", { id: "overview-metrics", "aria-expanded": "false", "aria-controls": menu.id }, "Choose metrics");
  button.addEventListener("click", () => {
    menu.hidden = !menu.hidden;
    button.ariaExpanded = `${!menu.hidden}`;
  });
  function tick() {
    for (const box of menu.querySelectorAll("input")) box.checked = shown.some(({ key }) => key === box.value);
  }
  return { button, menu, tick };
}
