// Branch memory: what the planner knew when it wrote a take, and what the take added to that.

import { card, details, facts, html, redraw } from "../lib/dom.js";
import { signed } from "../lib/format.js";
import { itemText } from "./model.js";

export function memoryCard() {
  const body = html("div.stack");
  const element = card("memory", "Branch memory", body);

  function select(run, take) {
    element.hidden = !take.learnt && !take.memory;
    redraw(
      body,
      take.learnt && [html("p.hint", `What a revision of ${take.id} starts from.`), lessons(run, take.learnt)],
      take.memory && details("before", `What ${take.id} was written from`, lessons(run, take.memory)),
    );
  }

  return { element, select };
}

function lessons(run, memory) {
  const chips = (texts) => texts.map((text) => html("span.chip", text));
  const items = (ids) => chips(ids.map((id) => itemText(run, id)));
  const byItem = (values, say) => chips(Object.entries(values).map(([id, value]) => `${itemText(run, id)} ${say(value)}`));
  return facts([
    ["Repair", items(memory.repair)],
    ["Keeps failing", byItem(memory.persistent, (times) => `× ${times}`)],
    ["Preserve", items(memory.preserve)],
    ["Words that helped", chips(Object.values(memory.phrases))],
    ["Words that hurt", chips(memory.harmful)],
    ["Against siblings", byItem(memory.from_siblings, signed)],
    ["Has passed", memory.locked.map((id) => itemText(run, id)).join(", ")],
  ]);
}
