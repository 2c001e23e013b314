// A button for each file of a take, of whatever kind. A plain link could not carry the token.

import { attempt, html } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { filesOf } from "./model.js";

const FORMATS = new Map([["abc", "ABC"], ["midi", "MIDI"], ["musicxml", "MusicXML"], ["svg", "SVG"], ["pdf", "PDF"]]);
const PART = /^part\d+-?/;
const KEEP_ADDRESS_MS = 60_000;

/** The files of a take, less the pages for single players, which stand among the deliveries. */
export function downloads(context, run, take, problem) {
  const files = Object.entries(filesOf(run, take)).filter(([kind]) => !PART.test(kind));
  return files.map(([kind, path]) => downloadButton(context, run, take, { kind, path }, problem));
}

/** A file's `version` is the cut that it belongs to, if any. `group` tells buttons of one label apart. */
export function downloadButton({ source, runId, refresh }, run, take, { kind, path, version }, problem, group) {
  const { label, ending } = naming(kind, path.match(/\.[^./]+$/)?.[0] ?? "");
  const name = [run.download_name, take.id, version].filter(Boolean).join("-") + ending;

  async function fetchAndSave() {
    const blob = await source.file(runId, path);
    // A take's own files never change, but a resume puts another take's under the delivered names.
    const isStale = !path.startsWith("takes/") && (await refresh()).delivered_at !== run.delivered_at;
    if (isStale) throw new Error("The run has just changed, so nothing was saved. Choose the file again.");
    save(blob, name);
  }

  const attributes = { "data-key": name, "aria-label": group ? `${group}: download ${label}` : `Download ${label}`, onclick: () => attempt(button, problem, fetchAndSave) };
  const button = html("button.quiet", attributes, icon("download"), label);
  return button;
}

/** Music goes by its format. Any other file goes by its kind too, since "CSV" does not say what is in it. */
function naming(kind, suffix) {
  const format = suffix.slice(1).toUpperCase();
  if (kind === "audio" || FORMATS.has(kind)) return { label: FORMATS.get(kind) ?? format, ending: suffix };
  const words = kind.replace(/^stem-(.*)/, "$1 stem").replace(/^part(\d+)-?(.*)/, (_, number, player) => (player ? `${player} part` : `part ${number}`));
  return { label: capitalised(words.replace(/[_-]/g, " ")) + (format && ` (${format})`), ending: `-${kind}${suffix}` };
}

export function save(blob, name) {
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_ADDRESS_MS);
}
