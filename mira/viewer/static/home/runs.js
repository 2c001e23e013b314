// The list of runs, a page at a time.

import { html, problemLine, redraw } from "../lib/dom.js";
import { count, date, score, statusChip } from "../lib/format.js";
import { runAddress } from "../lib/routes.js";

const PAGE_SIZE = 25;
const TYPING_PAUSE_MS = 200;
const REFRESH_MS = 3000;

// Kept between visits, so that coming back from a run finds the list as it was left.
const query = { q: "", offset: 0, limit: PAGE_SIZE };

export function runList({ source, signal }) {
  const search = html("input", { type: "search", value: query.q, placeholder: "Search requests", "aria-label": "Search requests", oninput: onSearch });
  const list = html("ul.card.run-list");
  const pager = html("div.pager");
  const problem = problemLine();
  let timer;
  let drawn;
  let latest = 0;

  function loadAfter(ms) {
    clearTimeout(timer);
    timer = setTimeout(load, ms);
  }

  function onSearch() {
    Object.assign(query, { q: search.value.trim(), offset: 0 });
    loadAfter(TYPING_PAUSE_MS);
  }

  async function load() {
    if (signal.aborted) return;
    const turn = ++latest;
    try {
      const page = await source.runs(query, signal);
      if (turn !== latest) return;
      problem.textContent = "";
      const shown = JSON.stringify([query, page]);
      // Drawing the same list again would lose a click that is half made.
      if (shown !== drawn) draw(page);
      drawn = shown;
    } catch (error) {
      problem.textContent = error.message;
    }
    // Any process may add a run to the folder.
    if (turn === latest) loadAfter(REFRESH_MS);
  }

  function turnButton(label, offset, possible) {
    const onclick = () => {
      if (!possible) return;
      query.offset = offset;
      load();
    };
    return html("button", { "data-key": label, "aria-disabled": String(!possible), onclick }, label);
  }

  function draw({ runs, total }) {
    const { offset } = query;
    redraw(list, runs.length ? runs.map(row) : html("li.empty", query.q ? "No request matches." : "No runs yet."));
    redraw(pager, total > PAGE_SIZE && [
      html("span.hint", { role: "status" }, `${offset + 1}–${offset + runs.length} of ${total.toLocaleString("en")}`),
      turnButton("Newer", offset - PAGE_SIZE, offset > 0),
      turnButton("Older", offset + PAGE_SIZE, offset + PAGE_SIZE < total),
    ]);
  }

  return { element: html("section.runs", { "aria-label": "Runs" }, html("header", html("h2", "Runs"), search), problem, list, pager), load };
}

function row(run) {
  const about = [run.folder, run.backend, run.budget && `${run.takes} of ${count(run.budget, "generation")}`, date(run.created)];
  const link = html(
    "a",
    { href: runAddress(run.id), "data-key": run.id },
    html("span.title", { dir: "auto" }, run.request),
    html("span.hint", about.filter(Boolean).join(" · ")),
    statusChip(run),
    html("span.number", score(run.score)),
  );
  return html("li", link);
}
