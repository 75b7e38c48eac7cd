// The flame graph's canvas, and how the mouse and the keys move about it.
import { element } from "waitall/dom.js";
import { ROW_HEIGHT, childrenOf, layOut, nameOf } from "waitall/flame/layout.js";
import { paint } from "waitall/flame/paint.js";
import { root } from "waitall/flame/tree.js";
import { onThemeChange } from "waitall/theme.js";

/**
 * @typedef {import("waitall/flame/tree.js").Call} Call
 * @typedef {import("waitall/flame/layout.js").Box} Box
 * @typedef {object} Host
 * @property {(box: Box) => import("waitall/flame/paint.js").Look} lookOf
 * @property {(call: Call) => string[]} describe In lines.
 * @property {(call: Call) => void} choose
 * @property {() => void} moved
 */

export class Graph {
  canvas = element("canvas", { id: "flame-canvas", tabindex: "0", role: "application", "aria-label": "Flame graph", "aria-describedby": "flame-keys" });
  /** Words the box that the keys act on. */
  status = element("p", { id: "flame-status", class: "note", role: "status" });
  tip = element("div", { id: "flame-tip", hidden: "" });
  marker = element("div", { id: "flame-cursor" });
  frame = element("div", { id: "flame-frame" }, this.canvas, this.marker);
  /** @type {Float64Array} The width of each call, in any unit. */
  sizes = new Float64Array();
  /** @type {Box[]} */
  boxes = [];
  /** @type {Set<Call>} The calls that a search found, and their callers. */
  wanted = new Set();
  zoomed = root;
  cursor = root;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tip.hidden = true));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxAt(event);
      if (box) this.zoom(box.call);
    });
    new ResizeObserver(() => {
      if (this.canvas.clientWidth !== this.boxes[0]?.width) requestAnimationFrame(() => this.draw());
    }).observe(this.frame);
    onThemeChange(() => this.draw());
  }

  draw() {
    if (!this.canvas.clientWidth || !this.sizes[root.id]) return;
    while (!this.sizes[this.zoomed.id] && this.zoomed.parent) this.zoomed = this.zoomed.parent;
    if (!this.sizes[this.cursor.id]) this.cursor = this.zoomed;
    this.boxes = layOut(this.zoomed, this.sizes, this.canvas.clientWidth, this.wanted);
    paint(this.canvas, this.boxes, this.host.lookOf);
    this.canvas.dataset.zoomed = this.zoomed.name;
    this.markCursor();
  }

  markCursor() {
    const box = this.boxes.find(({ call }) => call === this.cursor);
    this.marker.hidden = !box;
    if (box) this.marker.style.cssText = `left: ${box.x}px; top: ${box.row * ROW_HEIGHT}px; width: ${box.width}px; height: ${ROW_HEIGHT - 1}px`;
    this.status.replaceChildren(element("strong", {}, this.cursor.name), element("span", {}, this.host.describe(this.cursor)[0]));
  }

  /** @param {Call} call */
  zoom(call) {
    this.zoomed = this.cursor = call;
    this.tip.hidden = true;
    this.host.choose(call);
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    const row = Math.floor(offsetY / ROW_HEIGHT);
    return this.boxes.findLast((box) => box.row === row && box.x <= offsetX && offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const { tip } = this;
    const box = this.boxAt(event);
    tip.hidden = !box;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box) return;
    const lines = box.crowd ? ["Zoom in, or reach them with the arrow keys."] : this.host.describe(box.call);
    if (box.widened) lines.push("It is drawn wider than its value.");
    tip.replaceChildren(element("strong", {}, nameOf(box)), ...lines.map((line) => element("div", {}, line)));
    const below = event.clientY + 18 + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${below ? event.clientY + 18 : event.clientY - 8 - tip.offsetHeight}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { cursor, sizes } = this;
    const siblings = cursor.parent ? childrenOf(cursor.parent, sizes) : [];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move(cursor.parent),
      ArrowDown: () => this.move(childrenOf(cursor, sizes)[0]),
      ArrowLeft: () => this.move(siblings[siblings.indexOf(cursor) - 1]),
      ArrowRight: () => this.move(siblings[siblings.indexOf(cursor) + 1]),
      Enter: () => this.zoom(cursor),
      Backspace: () => this.zoom(this.zoomed.parent ?? root),
      Escape: () => this.zoom(root),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * Moves the cursor, and zooms if that is the only way to show it.
   * @param {Call | undefined} call
   */
  move(call) {
    if (!call) return;
    this.cursor = call;
    if (this.boxes.some((box) => box.call === call)) this.markCursor();
    else this.zoom(call);
    this.host.moved();
    this.marker.scrollIntoView({ block: "nearest" });
  }
}
