// The frame of the page, and which view fills it.

import { homePage } from "./home/page.js";
import { outageNotice } from "./lib/connection.js";
import { html, redraw, releaseFocusAfterClicks } from "./lib/dom.js";
import { exportedSource } from "./lib/exported.js";
import { icon } from "./lib/icons.js";
import { HOME, currentRoute } from "./lib/routes.js";
import { service } from "./lib/service.js";
import { runPage } from "./run/page.js";

const source = exportedSource() ?? service;
const bar = html("header.bar");
const main = html("main", { tabindex: "-1" });
let leaving = new AbortController();

/** The id of the one run that there is to see, which needs no list in front of it. */
async function onlyRun(config) {
  if (!config.read_only) return null;
  const { runs, total } = await source.runs({ limit: 1 });
  return total === 1 ? runs[0].id : null;
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const brand = html("a.brand", { href: HOME }, icon("mira"), "mira");
  try {
    const config = await source.config(signal);
    const only = await onlyRun(config);
    const { runId = only, takeId } = currentRoute();
    const context = { source, config, signal };
    const page = runId ? await runPage(context, runId, takeId) : homePage(context);
    if (signal.aborted) return;
    const back = runId && !only && html("a.back", { href: HOME }, config.read_only ? "All runs" : "Runs and new request");
    redraw(bar, html("nav", brand, back), page.toolbar);
    redraw(main, page.element);
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    page.shown();
  } catch (error) {
    if (signal.aborted) return;
    redraw(bar, html("nav", brand));
    redraw(main, html("h1", "This page cannot be shown"), html("p.problem", { role: "alert" }, error.message));
  }
}

document.body.prepend(bar, outageNotice, main);
releaseFocusAfterClicks();
addEventListener("hashchange", show);
show();
