// The communication view: the matrix, the sizes of messages, where the time in MPI went, and each rank's time.
import { keep } from "waitall/address.js";
import { element } from "waitall/dom.js";
import { listCards } from "waitall/communication/lists.js";
import { matrixCards } from "waitall/communication/matrix.js";
import { note, traffic } from "waitall/communication/model.js";
import { sizesCard } from "waitall/communication/sizes.js";
import { timesCard } from "waitall/communication/times.js";
import { sideLabels } from "waitall/profile/model.js";

/** @param {HTMLElement} root */
export function mount(root) {
  const changed = () => keep("communication", { ...matrix.state(), ...times.state(), ...lists.state() });
  const [matrix, times, lists] = [matrixCards, timesCard, listCards].map((make) => make(changed));
  const remarks = traffic.flatMap((side, i) => [side.caveat && sideLabels[i] + side.caveat, ...side.notes.map((text) => `${sideLabels[i]}: ${text}.`)]);
  const notes = remarks.filter(Boolean).map((text) => note(text));
  if (notes.length) root.append(element("div", { class: "comm-remarks" }, ...notes));
  const [maps, pairs] = matrix.cards;
  const beside = element("div", { class: "comm-pile" }, pairs, sizesCard());
  root.append(element("div", { class: traffic.length > 1 ? "comm-pile" : "columns" }, maps, beside), ...times.cards, ...lists.cards);
  return (/** @type {URLSearchParams} */ parameters) => {
    for (const part of [matrix, times, lists]) part.restore(parameters);
    changed();
  };
}
