// Lets the mouse zoom, pan, select and ask.
import { element } from "waitall/dom.js";
import { duration } from "waitall/format.js";
import { gutter } from "waitall/timeline/frame.js";
import { describe } from "waitall/timeline/tips.js";

/** @import {Panel} from "waitall/timeline/panel.js" */
/** @import {Actions} from "waitall/timeline/view.js" */

export const tooltip = element("div", { class: "timeline-tooltip", hidden: "" });

/**
 * @param {MouseEvent} event
 * @param {string[]} lines
 */
function tell(event, lines) {
  tooltip.hidden = !lines.length;
  tooltip.replaceChildren(...lines.map((line) => element("div", {}, line)));
  tooltip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20), 0)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 18, innerHeight - tooltip.offsetHeight - 4)}px`;
}

/**
 * @param {Panel} panel
 * @param {WheelEvent} event
 */
function turn({ frame, time, rows }, event) {
  event.preventDefault();
  tooltip.hidden = true;
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) time.pan((across || down) * frame.pixel);
  else if (event.altKey || event.offsetX < gutter) rows.zoom(1.003 ** down, frame.rowAt(event.offsetY));
  else time.zoom(1.003 ** down, time.from + ((event.offsetX - gutter) / frame.width) * time.length);
}

/**
 * Follows a press to its release: a click selects, a drag zooms, and a drag with Shift or on an axis pans.
 * @param {Panel} panel
 * @param {PointerEvent} press
 * @param {Actions} actions
 */
function follow(panel, press, { select, jump }) {
  const { canvas, frame, band, time, rows } = panel;
  const [x0, y0] = [press.offsetX, press.offsetY];
  const panning = press.shiftKey || press.button === 1 || press.pointerType === "touch" || x0 < gutter || y0 < frame.top;
  let [x, y, moved] = [x0, y0, false];
  // A level drag keeps all rows.
  const box = () => {
    const [left, right] = [Math.max(Math.min(x0, x), gutter), Math.min(Math.max(x0, x), frame.right)];
    const level = Math.abs(y - y0) < 16 || frame.rowHeight >= 20;
    const [top, bottom] = level ? [frame.top, frame.bottom] : [Math.max(Math.min(y0, y), frame.top), Math.min(Math.max(y0, y), frame.bottom)];
    return { left, right, top, bottom, level };
  };
  const over = new AbortController();
  canvas.setPointerCapture(press.pointerId);
  canvas.addEventListener("pointermove", (event) => {
    if (panning) {
      time.pan((x - event.offsetX) * frame.pixel);
      rows.pan((y - event.offsetY) / frame.rowHeight);
    }
    [x, y] = [event.offsetX, event.offsetY];
    moved ||= Math.hypot(x - x0, y - y0) > 4;
    const { left, right, top, bottom } = box();
    band.hidden = panning || !moved;
    Object.assign(band.style, { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` });
    tell(event, band.hidden ? [] : [duration((right - left) * frame.pixel)]);
  }, over);
  canvas.addEventListener("pointerup", () => {
    const { left, right, top, bottom, level } = box();
    if (!moved) select(panel.pick(x0, y0));
    if (!moved || panning) return;
    jump();
    if (right - left > 4) time.show(frame.timeAt(left), frame.timeAt(right));
    if (!level) rows.show(Math.floor(frame.rowAt(top)), Math.ceil(frame.rowAt(bottom)));
  }, over);
  canvas.addEventListener("lostpointercapture", () => {
    band.hidden = tooltip.hidden = true;
    over.abort();
  }, over);
}

/**
 * @param {Panel} panel
 * @param {Actions} actions
 */
export function listenToPointer(panel, actions) {
  const { canvas, strip, time } = panel;
  canvas.addEventListener("wheel", (event) => turn(panel, event), { passive: false });
  canvas.addEventListener("pointerdown", (event) => event.button < 2 && follow(panel, event, actions));
  canvas.addEventListener("pointermove", (event) => event.buttons || tell(event, describe(panel, event.offsetX, event.offsetY)));
  canvas.addEventListener("dblclick", () => panel.selection && actions.go(panel.selection, [panel.selection]));
  for (const track of panel.tracks) {
    track.canvas.addEventListener("pointermove", (event) => tell(event, event.offsetX < gutter ? [] : track.describe(event.offsetX)));
  }
  for (const hovered of [canvas, ...panel.tracks.map((track) => track.canvas)]) {
    hovered.addEventListener("pointerleave", () => (tooltip.hidden = true));
  }
  /** @param {PointerEvent} event */
  const slide = (event) => {
    if (event.buttons !== 1) return;
    strip.setPointerCapture(event.pointerId);
    time.centre(time.low + ((event.offsetX - gutter) / panel.frame.width) * (time.high - time.low));
  };
  strip.addEventListener("pointerdown", slide);
  strip.addEventListener("pointermove", slide);
}
