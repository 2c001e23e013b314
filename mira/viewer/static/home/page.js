// The front page: a new request, and the runs so far.

import { html } from "../lib/dom.js";
import { requestForm } from "./request.js";
import { runList } from "./runs.js";

// Kept between visits, so that Back finds the request and the rubric as they were left.
let form;

export function homePage(context) {
  const list = runList(context);
  form ||= !context.config.read_only && requestForm(context);
  const heading = form ? "What should it sound like?" : "Hear a run, and see why its take won";
  return {
    element: html("div.home", html("h1", heading), form && form.element, list.element),
    shown() {
      document.title = "mira";
      if (form) form.focus();
      list.load();
    },
  };
}
