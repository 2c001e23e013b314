// What a take did differently from its parent, and what came of it.

import { diffWords } from "../lib/diff.js";
import { card, facts, html, redraw } from "../lib/dom.js";
import { signed } from "../lib/format.js";
import { changes, hindrance, takeById } from "./model.js";

const TAGS = { same: "span", removed: "del", added: "ins" };

export function changesCard() {
  const body = html("div.stack");
  const element = card("changes", "Prompt and changes", body);

  function select(run, take) {
    const parent = takeById(run, take.parent);
    element.firstChild.textContent = parent ? `From ${parent.id} to ${take.id}` : `The prompt of ${take.id}`;
    const words = diffWords(parent?.prompt ?? take.prompt, take.prompt).map(({ change, text }) => html(TAGS[change], text));
    redraw(
      body,
      html("p.prompt", { dir: "auto" }, words),
      facts([
        ["Action", take.action],
        ["Your note", take.note],
        ["Fallback", take.fallback],
        ["Seed", parent && parent.seed !== take.seed ? `${parent.seed} → ${take.seed}` : String(take.seed)],
      ]),
      parent && !hindrance(take) && effects(changes(run, take)),
    );
  }

  return { element, select };
}

function effects(found) {
  if (!found.length) return html("p.hint", "No checked item improved or regressed.");
  const entry = ({ item, before, after, by }) =>
    html("li", html("span.number", signed(by)), html("div", item.text, html("p.hint", `${before.evidence} → ${after.evidence}`)));
  const group = (name, title, some) => some.length > 0 && html(`div.${name}`, html("h3", title), html("ul.rows", some.map(entry)));
  return [group("improved", "Improved", found.filter(({ by }) => by > 0)), group("regressed", "Regressed", found.filter(({ by }) => by <= 0))];
}
