// The request, where the run stands, and the buttons that stop it or set it going again.

import { attempt, details, html, problemLine, redraw } from "../lib/dom.js";
import { count, date, isActive, shortened, statusChip } from "../lib/format.js";
import { freeEdits, onlyEdited, totalCost } from "./model.js";

const LONG_REQUEST_CHARACTERS = 220;

function spending(run) {
  const edits = freeEdits(run).length;
  if (onlyEdited(run)) return ["your recording", count(edits, "edit")];
  return [`${totalCost(run.takes)} of ${count(run.budget, "generation")}`, edits && count(edits, "free edit"), run.parts.backend];
}

export function heading({ source, config, runId, refresh }) {
  const standing = html("span.standing", { role: "status" });
  const body = html("div.stack");
  const [problem, connection] = [problemLine(), problemLine()];
  const cancel = html("button", { onclick: () => act(cancel, source.cancel) }, "Cancel");
  const resume = html("button", { onclick: () => act(resume, source.resume) }, "Resume");

  function act(button, command) {
    attempt(button, problem, async () => {
      await command(runId, {});
      // A run stops only once the takes under way are safe.
      if (button === cancel) cancel.textContent = "Stopping…";
      await refresh();
    });
  }

  function draw(run) {
    document.title = `${shortened(run.request, 60)} · mira`;
    cancel.hidden = config.read_only || !isActive(run);
    resume.hidden = config.read_only || isActive(run) || !(run.error || run.interrupted);
    if (cancel.hidden) cancel.textContent = "Cancel";
    redraw(standing, statusChip(run), html("span.hint", [...spending(run), date(run.created)].filter(Boolean).join(" · ")));
    const title = shortened(run.request, LONG_REQUEST_CHARACTERS);
    redraw(
      body,
      html("h1", { dir: "auto" }, title),
      html("p.hint.folder", "Folder ", html("code", run.run)),
      title !== run.request && details("request", "The whole request", html("p.prose", run.request)),
      run.notes.length > 0 && html("p.notes", html("span.hint", "Your notes"), run.notes.map((note) => html("span.note", { dir: "auto" }, note))),
      run.lyrics && details("lyrics", "Lyrics", html("p.prose", run.lyrics)),
      run.interrupted && html("p.notice", `This run was stopped before its end, and its finished takes are kept. To go on, ${config.read_only ? "" : "press Resume, or "}run `, html("code", run.resume_command)),
      config.exported && isActive(run) && html("p.notice", "This run was still under way when it was exported."),
      run.error && run.status !== "cancelled" && html("p.problem", run.error),
      run.undelivered.length > 0 && html("p.problem", `Not delivered: ${run.undelivered.join("; ")}.`),
      run.warnings.length > 0 && html("ul.warnings", { "aria-label": "Warnings" }, run.warnings.map((text) => html("li", text))),
      isActive(run) && !run.takes.length && html("p.waiting", run.status === "queued" ? "Waiting for a worker…" : "Reading the request…"),
    );
  }

  return {
    element: html("header.heading", html("div.line", standing, cancel, resume), body, problem, connection),
    draw,
    showProblem: (message) => (connection.textContent = message),
  };
}
