// One clip's card. It shows an answer only once the answer is saved.

import { details, html } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

export const INTENTS = {
  explicit: ["Explicit", "what the request says outright"],
  inferred: ["Inferred", "what its references and setting suggest"],
  overall: ["Overall", "the request as a whole"],
};
export const ANCHORS = ["Not met", "Slightly met", "Partly met", "Mostly met", "Fully met"];
const POINTS_AN_ANCHOR = 4;

/** `save(answer)` resolves to whether it was saved. */
export function candidateCard({ letter, answers, items: itemAnswers }, items, player, save) {
  const toggles = [];
  const draw = () => toggles.forEach(({ button, question, value }) => (button.ariaPressed = String(answers[question] === value)));

  /** Pressing it again takes the answer back. */
  function toggle(question, value, attributes, ...content) {
    async function onclick() {
      const chosen = answers[question] === value ? null : value;
      if (await save({ question, value: chosen })) answers[question] = chosen;
      draw();
    }
    const button = html("button", { ...attributes, onclick }, content);
    toggles.push({ button, question, value });
    return button;
  }

  function scale([question, [name]]) {
    const points = ANCHORS.map((title, index) => toggle(question, index + 1, { title, "aria-label": `${letter} ${question} ${index + 1}` }, index + 1));
    return html("div.field", html("span", name), html("div.scale", points));
  }

  function itemRow({ id, text }) {
    const groups = ANCHORS.map((label, band) => {
      const points = Array.from({ length: POINTS_AN_ANCHOR }, (_, step) => band * POINTS_AN_ANCHOR + step + 1);
      return html("optgroup", { label }, points.map((point) => html("option", point)));
    });
    const select = html("select", { "aria-label": `${letter}: ${text}`, onchange }, html("option", { value: "" }, "Not rated"), groups, html("option", { value: "uncertain" }, "Uncertain"));
    async function onchange() {
      const value = Number(select.value) || select.value || null;
      if (await save({ question: "item", item: id, value })) itemAnswers[id] = value;
      select.value = itemAnswers[id] ?? "";
    }
    select.value = itemAnswers[id] ?? "";
    return html("label.item", html("span.prose", text), select);
  }

  const card = html(
    "section.card.stack.candidate",
    { "aria-label": `Clip ${letter}` },
    html("div.sound", player, toggle("best", 1, { "aria-label": `${letter} is best` }, icon("star"), "Best")),
    html("div.intents", Object.entries(INTENTS).map(scale)),
    items.length > 0 && details(letter, "Rate each item from 1 to 20 (optional)", items.map(itemRow)),
  );
  draw();
  return card;
}
