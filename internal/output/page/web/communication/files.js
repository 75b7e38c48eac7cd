// The files that were used through MPI.
import { element } from "waitall/dom.js";
import { bytes, count, duration } from "waitall/format.js";
import { note, notRecorded, numberCell, panels, table, traffic } from "waitall/communication/model.js";

/** @param {import("waitall/types/traffic.js").File} file */
function row({ name, calls, written, read, time, wait, bandwidth }) {
  return element("tr", {}, element("td", {}, name), numberCell(calls, count(calls)),
    ...[written, read].map((size) => numberCell(size, bytes(size))), ...[time, wait].map((length) => numberCell(length, duration(length))),
    bandwidth < 0 ? element("td") : numberCell(bandwidth, bytes(bandwidth)));
}

/** Returns the card, or none if no run used a file. */
export function filesCards() {
  if (!traffic.some(({ files }) => files.length)) return [];
  const contents = traffic.map(({ files, filesOmitted, noFiles }) => {
    if (!files.length) return [noFiles ? notRecorded(noFiles) : note("No file was used through MPI.")];
    return [
      element("div", { class: "comm-scroll" }, table(["File", "Calls", "Written", "Read", "Time", "Wait", "Per second"], 1, files.map(row))),
      filesOmitted ? note(`erprint -files lists ${count(filesOmitted)} more.`) : "",
    ];
  });
  const meaning = note("Time includes Wait, and both are sums over ranks. Bytes per second go by the rank that took longest.");
  return [element("section", { class: "card comm-files" }, element("h2", {}, "Files"), panels(contents), meaning)];
}
