// Numbers and states in words.

import { html } from "./dom.js";

const STATUS = {
  queued: "Queued",
  running: "Running",
  passed: "Passed",
  unmet: "Some items unmet",
  failed: "Failed",
  cancelled: "Cancelled",
};

const SOURCES = { stated: "You asked for", implied: "Implied", craft: "Craft" };

/** A title and its items, for each source that has any. */
export const bySource = (items) =>
  Object.entries(SOURCES)
    .map(([source, title]) => [title, items.filter((item) => item.source === source)])
    .filter(([, some]) => some.length);

export const isActive = (run) => !run.interrupted && (run.status === "queued" || run.status === "running");

export function statusChip({ status, wishes, interrupted }) {
  if (interrupted) return html("span.status", { "data-status": "interrupted" }, "Interrupted");
  const unverified = status === "unmet" && wishes.unchecked === wishes.stated;
  return html("span.status", { "data-status": status }, unverified ? "Not verified" : (STATUS[status] ?? status));
}

export const score = (value) => value?.toFixed(2) ?? "–";

export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** To the tenth of a second, for a place in a take. */
export function moment(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${clock(tenths / 10)}.${tenths % 10}`;
}

export const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** At most `length` characters as a reader counts them, so that no emoji or accent is split. */
export function shortened(text, length) {
  const characters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text;
}

export function duration(seconds) {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const date = (epochSeconds) => DATE.format(epochSeconds * 1000);
