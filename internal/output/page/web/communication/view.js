// The communication view: the matrix, the sizes of messages, the files, and each rank's time.
import { sides } from "waitall/data.js";
import { element } from "waitall/dom.js";
import { filesCards } from "waitall/communication/files.js";
import { matrixCards } from "waitall/communication/matrix.js";
import { note, traffic } from "waitall/communication/model.js";
import { sizesCard } from "waitall/communication/sizes.js";
import { timesCard } from "waitall/communication/times.js";

/** @param {HTMLElement} root */
export function mount(root) {
  const remarks = traffic.flatMap((side, i) => [side.caveat && sides[i] + side.caveat, ...side.notes.map((text) => `${sides[i]}: ${text}.`)]);
  const [matrix, pairs] = matrixCards();
  const beside = element("div", { class: "comm-pile" }, sizesCard(), pairs);
  const notes = remarks.filter(Boolean).map((text) => note(text));
  if (notes.length) root.append(element("div", { class: "comm-remarks" }, ...notes));
  root.append(element("div", { class: traffic.length > 1 ? "comm-pile" : "columns" }, matrix, beside), ...filesCards(), timesCard());
}
