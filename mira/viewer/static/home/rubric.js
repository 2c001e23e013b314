// The rubric of a request, open to change before anything is spent.

import { html, redraw } from "../lib/dom.js";
import { bySource } from "../lib/format.js";
import { icon } from "../lib/icons.js";

export function rubricEditor() {
  const groups = html("div.stack");
  const added = html("ul.items");
  const stale = html("p.notice", "The request has changed. Takes will still be judged by your edited rubric.");
  const add = html("button.quiet", { type: "button", onclick: addItem }, icon("add"), "Add an item");
  const hint = html("p.hint", "Every take is judged on these items, and on any seconds or lyrics that you set above. Reword, remove or add any. Those judged by ear need a listener.");
  const element = html("section.rubric", { hidden: true, "aria-label": "Rubric" }, html("h2", "Rubric"), hint, stale, groups, added, add);
  const items = new Map(); // From each row to its item as it now stands.
  let original = [];
  let readFrom = null;

  function row(item) {
    const how = html("span.how");
    const input = html("input", { value: item.text, "aria-label": "Item", oninput: update, onkeydown: keepEnter });
    const remove = html("button.quiet", { type: "button", onclick: drop }, icon("remove"));
    const line = html("li", input, how, remove);

    function update() {
      // A reworded item goes without its old check, so that the service reads one from the new words.
      const reworded = input.value !== item.text || !item.text;
      items.set(line, reworded ? { id: item.id, text: input.value } : item);
      how.textContent = reworded ? "edited" : item.check ? "has a check" : "by ear";
      input.title = input.value;
      remove.ariaLabel = `Remove ${input.value}`;
    }

    function drop() {
      ((line.nextSibling ?? line.previousSibling)?.lastChild ?? add).focus();
      items.delete(line);
      line.remove();
    }

    update();
    return line;
  }

  function addItem() {
    added.appendChild(row({ text: "" })).firstChild.focus();
  }

  /** Undefined while the rubric is as it was read, so that the run plans for its own backend. */
  function edited() {
    const now = [...items.values()].filter((item) => item.text.trim());
    const same = now.length === original.length && now.every((item) => original.includes(item));
    return same ? undefined : { items: now };
  }

  return {
    element,
    edited,
    show(found, brief) {
      [original, readFrom] = [found, brief];
      items.clear();
      redraw(added);
      redraw(groups, bySource(found).map(([title, some]) => html("div.source", html("h3", title), html("ul.items", some.map(row)))));
    },
    /** A rubric that no longer fits the request is put away, unless the user has worked on it. */
    compareWith(brief) {
      stale.hidden = brief === readFrom;
      element.hidden = brief !== readFrom && !edited();
    },
  };
}

/** Enter in an item would otherwise start the run and spend its budget. */
function keepEnter(event) {
  if (event.key === "Enter") event.preventDefault();
}
