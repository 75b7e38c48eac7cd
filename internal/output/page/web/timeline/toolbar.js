// The controls above the picture, and its legend.
import { element } from "waitall/dom.js";
import { portion } from "waitall/format.js";
import { messageForms } from "waitall/timeline/calls.js";
import { callKinds, computing, firstFunction, kindLook, kinds, otherMPI } from "waitall/timeline/kinds.js";
import { fractions } from "waitall/timeline/shares.js";

/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Side} from "waitall/timeline/side.js" */

/** @typedef {{waiting: boolean, messages: boolean, inner: boolean, path: boolean, functions: boolean, variables: string[]}} Layers */

/**
 * Returns the sets of variables on offer, each with its key in the address and its text. The first is shown at first.
 * @param {Side[]} sides
 */
function variableChoices(sides) {
  const variables = sides.flatMap((side) => side.variables);
  const names = [...new Set(variables.map(({ name }) => name))];
  const changing = names.filter((name) => variables.some((variable) => variable.name === name && variable.changes));
  return [
    ...(changing.length > 3 ? [{ key: "first", text: "First three", names: changing.slice(0, 3) }] : []),
    ...(changing.length ? [{ key: "changing", text: "Changing", names: changing }] : []),
    { key: "none", text: "None", names: [] },
    { key: "all", text: "All", names },
    ...names.map((name) => ({ key: `only:${name}`, text: name, names: [name] })),
  ];
}

export class Toolbar {
  /**
   * @param {Side[]} sides
   * @param {Record<string, () => void>} buttons what each button does, by its text
   * @param {() => void} changed
   */
  constructor(sides, buttons, changed) {
    /** @type {Record<string, HTMLInputElement>} */
    this.boxes = {};
    /** @type {(layer: string, text: string, lack: string | false) => HTMLElement} */
    const toggle = (layer, text, lack) => {
      this.boxes[layer] = element("input", { type: "checkbox", name: layer, ...(lack && { disabled: "" }) });
      return element("label", lack ? { title: lack } : {}, this.boxes[layer], element("i", { class: `timeline-key timeline-key-${layer}` }), text);
    };
    const summed = !sides.some((side) => side.calls) && "A summed timeline has no single calls or messages";
    /** @type {(form: number) => boolean} */
    const lacks = (form) => !sides.some((side) => side.calls?.messages.form.includes(form));
    const noInner = [...new Set(sides.map((side) => side.noInner || "none is in the selection"))].join("; ");
    this.choices = variableChoices(sides);
    this.variables = element("select", { name: "variables" }, ...this.choices.map(({ key, text }) => element("option", { value: key }, text)));
    this.colour = element("select", { name: "colour" }, element("option", { value: "" }, "MPI calls"));
    if (sides.some((side) => side.samples.time.length)) this.colour.append(element("option", { value: "functions" }, "Functions"));
    this.root = element("div", { class: "toolbar timeline-toolbar" },
      element("span", { class: "timeline-buttons" }, ...Object.entries(buttons).map(([text, act]) => {
        const button = element("button", { type: "button" }, text);
        button.addEventListener("click", act);
        return button;
      })),
      this.colour.length > 1 ? element("label", {}, "Colour", this.colour) : "",
      toggle("waiting", "Waiting", summed),
      toggle("messages", "Messages", summed || (lacks(messageForms.paired) && "No message is in the selection")),
      toggle("inner", "Inside collectives", summed || (lacks(messageForms.inner) && `No arrows: ${noInner}`)),
      toggle("path", "Critical path", false),
      sides.some((side) => side.variables.length) ? element("label", {}, "Variables", this.variables) : "");
    this.root.addEventListener("change", changed);
  }

  /** @returns {Layers} */
  get layers() {
    const { waiting, messages, inner, path } = this.boxes;
    return {
      waiting: waiting.checked, messages: messages.checked, inner: inner.checked, path: path.checked,
      functions: this.colour.value === "functions", variables: this.choices[this.variables.selectedIndex].names,
    };
  }

  /** What the address keeps of the controls. */
  get state() {
    const hide = Object.values(this.boxes).filter((box) => !box.checked && !box.disabled).map((box) => box.name);
    return { hide, colour: this.colour.value, variables: this.variables.selectedIndex > 0 && this.variables.value };
  }

  /** @param {URLSearchParams} parameters */
  follow(parameters) {
    // A summed timeline always has its waiting apart.
    for (const box of Object.values(this.boxes)) box.checked = box.disabled ? box.name === "waiting" : !parameters.getAll("hide").includes(box.name);
    for (const chooser of [this.colour, this.variables]) {
      chooser.value = parameters.get(chooser.name) ?? "";
      chooser.selectedIndex = Math.max(chooser.selectedIndex, 0);
    }
  }
}

/**
 * Returns a panel's legend, which gives each kind's share of the time in view.
 * @param {Panel} panel
 * @param {string[]} [functions] those that have a colour, if the picture is coloured by them
 */
export function legend({ side, frame }, functions) {
  const shares = fractions(side, frame.from, frame.to, frame.firstRow, frame.endRow, Boolean(functions));
  const called = new Set(functions ? [] : side.calls?.sites.map(([, kind]) => kind));
  const titles = [...kinds, ...(functions ?? [])];
  if (functions) {
    for (const kind of callKinds.filter((other) => other !== otherMPI)) [shares[otherMPI], shares[kind]] = [shares[otherMPI] + shares[kind], 0];
    [titles[computing], titles[otherMPI]] = ["Other computing", "MPI"];
  }
  const order = [...titles.keys()];
  return [...order.slice(firstFunction), ...order.slice(0, firstFunction)].filter((kind) => shares[kind] || called.has(kind)).map((kind) => {
    const share = shares[kind];
    return element("li", {}, element("i", kindLook(kind, "timeline-key")), element("span", { title: titles[kind] }, titles[kind]),
      element("b", { "data-value": String(share) }, portion(share)));
  });
}
