// A button for each file of a take. A plain link could not carry the token.

import { attempt, html } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

const LABELS = { midi: "MIDI", musicxml: "MusicXML" };
const KEEP_ADDRESS_MS = 60_000;

export function downloads({ source, runId }, run, take, problem) {
  // The winner's delivered files are the ones to use: edited, converted, and with MusicXML.
  const files = { ...take.files, ...(take.id === run.best ? run.files : {}) };
  return Object.entries(files).map(([kind, path]) => {
    const suffix = path.split(".").at(-1);
    const label = LABELS[kind] ?? suffix.toUpperCase();
    const onclick = () => attempt(button, problem, async () => save(await source.file(runId, path), `${runId}-${take.id}.${suffix}`));
    const button = html("button.quiet", { "data-key": kind, "aria-label": `Download ${label}`, onclick }, icon("download"), label);
    return button;
  });
}

function save(blob, name) {
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_ADDRESS_MS);
}
