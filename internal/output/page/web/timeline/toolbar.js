// The controls above the picture, and its legend.
import { element } from "waitall/dom.js";
import { percent } from "waitall/format.js";
import { messageForms } from "waitall/timeline/calls.js";
import { kindLook, kinds } from "waitall/timeline/kinds.js";
import { fractions } from "waitall/timeline/shares.js";

/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** @typedef {{waiting: boolean, messages: boolean, inner: boolean, path: boolean, variables: string[]}} Layers */

/**
 * Returns the toolbar, and the layers that it keeps up to date.
 * @param {Side[]} sides
 * @param {Record<string, () => void>} buttons what each button does, by its text
 * @param {() => void} changed
 */
export function toolbar(sides, buttons, changed) {
  /** @type {Layers} */
  const layers = { waiting: true, messages: true, inner: true, path: true, variables: [] };
  const detailed = sides.some((side) => side.calls);
  /** @type {(layer: "waiting" | "messages" | "inner" | "path", text: string, present: boolean, why: string) => HTMLElement} */
  const toggle = (layer, text, present, why) => {
    const box = element("input", { type: "checkbox", name: layer });
    [box.checked, box.disabled] = [present || layer === "waiting", !present];
    box.addEventListener("change", () => {
      layers[layer] = box.checked;
      changed();
    });
    return element("label", present ? {} : { title: detailed ? why : "A summed timeline has no single calls or messages" },
      box, element("i", { class: `timeline-key timeline-key-${layer}` }), text);
  };
  /** @type {(form: number) => boolean} */
  const has = (form) => sides.some((side) => side.calls?.messages.form.includes(form));
  const root = element("div", { class: "toolbar timeline-toolbar" },
    element("span", { class: "timeline-buttons" }, ...Object.entries(buttons).map(([text, act]) => {
      const button = element("button", { type: "button" }, text);
      button.addEventListener("click", act);
      return button;
    })),
    toggle("waiting", "Waiting", detailed, ""),
    toggle("messages", "Messages", has(messageForms.paired), "No message is in the selection"),
    toggle("inner", "Inside collectives", has(messageForms.inner), "None was seen; collect --inside records them"),
    toggle("path", "Critical path", true, ""),
    variableChooser(sides, layers, changed));
  return { root, layers };
}

/**
 * @param {Side[]} sides
 * @param {Layers} layers
 * @param {() => void} changed
 */
function variableChooser(sides, layers, changed) {
  const variables = sides.flatMap((side) => side.variables);
  const names = [...new Set(variables.map(({ name }) => name))];
  if (!names.length) return "";
  const changing = names.filter((name) => variables.some((variable) => variable.name === name && variable.changes));
  /** @type {[string, string[]][]} */
  const choices = [["None", []], ["All", names]];
  if (changing.length) choices.unshift(["Changing", changing]);
  if (changing.length > 3) choices.unshift(["First three", changing.slice(0, 3)]);
  for (const name of names) choices.push([name, [name]]);
  const chooser = element("select", { name: "variables" }, ...choices.map(([text]) => element("option", {}, text)));
  layers.variables = choices[0][1];
  chooser.addEventListener("change", () => {
    layers.variables = choices[chooser.selectedIndex][1];
    changed();
  });
  return element("label", {}, "Variables", chooser);
}

/**
 * Returns a panel's legend, which gives each kind's share of the time in view.
 * @param {Panel} panel
 */
export function legend({ side, frame }) {
  const called = new Set(side.calls?.sites.map(([, kind]) => kind));
  return fractions(side, frame.from, frame.to, frame.firstRow, frame.endRow).flatMap((share, kind) => {
    if (!share && !called.has(kind)) return [];
    const key = element("i", kindLook(kind, "timeline-key"));
    return element("li", {}, key, element("span", {}, kinds[kind]), element("b", { "data-value": String(share) }, share > 0 && share < 0.0005 ? "<0.1%" : percent(share)));
  });
}
