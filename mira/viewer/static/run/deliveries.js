// All that a run hands over, and the form in which to deliver it again.

import { deliveryFields } from "../lib/delivery.js";
import { attempt, card, details, facts, html, problemLine, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { downloadButton, save } from "./downloads.js";
import { filesOf, takeById } from "./model.js";

/** The row in which a delivery stands. Stems share one, and so do layers. */
function titleOf(name) {
  if (name.startsWith("stem-")) return "Stems";
  if (name.startsWith("layer-")) return "Layers";
  return /^[\d.]+s$/.test(name) ? `${name.slice(0, -1)}-second cut` : "Full piece";
}

export function deliveriesCard(context) {
  const { source, config, runId, refresh } = context;
  const list = html("div.stack");
  const problem = problemLine();
  const fields = deliveryFields();
  const deliver = html("button.primary", "Deliver again");
  const all = html("button", { onclick: saveAll }, icon("download"), "Download all as ZIP");
  const form = html("form.stack", { onsubmit: submit }, fields.element, html("p.hint", "This costs nothing, unless the generator charges for stems."), deliver);
  const element = card("deliveries", "Deliveries", html("div.stack", list, !config.exported && all, !config.read_only && details("form", "Another format, stems or cuts", form), problem));
  let run;

  function saveAll() {
    attempt(all, problem, async () => save(await source.archive(runId), `${run.download_name}.zip`));
  }

  function submit(event) {
    event.preventDefault();
    attempt(deliver, problem, async () => {
      const delivery = fields.changes();
      if (!Object.keys(delivery).length) throw new Error("The run is already delivered in this form. Change a setting first.");
      await source.resume(runId, { delivery });
      await refresh();
    });
  }

  function buttons({ name, files }, best) {
    const title = titleOf(name);
    const isCut = title.endsWith("cut");
    const button = ([kind, path]) => {
      const file = { kind: isCut || title === "Full piece" ? kind : name, path, version: isCut ? name : null };
      return downloadButton(context, run, best, file, problem, title);
    };
    return Object.entries(name === "full" ? filesOf(run, best) : files).map(button);
  }

  function draw(latest) {
    if (JSON.stringify(latest.form) !== JSON.stringify(run?.form)) fields.show(latest.form);
    run = latest;
    const best = takeById(run, run.best);
    element.hidden = !run.deliveries.length;
    element.firstChild.textContent = `Deliveries of ${run.best}`;
    const rows = Map.groupBy(run.deliveries, ({ name }) => titleOf(name));
    redraw(list, facts([...rows].map(([title, some]) => [title, some.map((each) => buttons(each, best))])));
  }

  return { element, draw };
}
