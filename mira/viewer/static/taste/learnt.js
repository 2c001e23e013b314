// The description of a taste, and the listener's own word on it.

import { attempt, card, field, html, problemLine, redraw } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { tasting } from "../lib/service.js";

const capital = (text) => text.replace(/^./, (first) => first.toUpperCase());

export function learntCard() {
  const body = html("div.stack");
  const problem = problemLine();
  const wishes = html("select", { required: true }, html("option", { value: "" }, "Choose…"));
  const add = html("button", "Add");
  const form = html("form.line.own", { onsubmit: submit }, field("Or say it yourself: I like", wishes), add);
  const element = card("learnt", "What you like", html("div.stack", body, form, problem));

  const correct = (button, feature, wish) => attempt(button, problem, async () => draw(await tasting.correct(feature, wish)));

  function submit(event) {
    event.preventDefault();
    correct(add, ...wishes.value.split(" "));
    form.reset();
  }

  function action(label, about, feature, wish) {
    const button = html("button.quiet", { "aria-label": `${label}: ${about}`, onclick: () => correct(button, feature, wish) }, label);
    return button;
  }

  function row({ aspect, feature, text, sureness, how_sure: howSure }, corrections) {
    const about = html("div", html("b", capital(text)), html("div.line", html("span.sure", { style: { "--sure": sureness } }), html("span.hint", howSure)));
    return html("li", about, feature in corrections ? action("Undo", text, feature, null) : action("Not so", text, aspect, "ignore"));
  }

  function draw({ name, rankings, likings, corrections, criteria }) {
    const ignored = Object.keys(corrections).filter((key) => corrections[key] === "ignore");
    redraw(
      body,
      html("p.hint", `${name}, from ${count(rankings, "ranking")}.`, !likings.length && " Nothing stands out yet."),
      html(
        "ul.rows",
        likings.map((liking) => row(liking, corrections)),
        ignored.map((key) => html("li", html("div.hint", `Ignored, as you said: ${key}`), action("Undo", key, key, null))),
      ),
      criteria && html("div", html("h3", "The language model's description"), html("p.prose", criteria)),
    );
  }

  function offer(features) {
    const options = ({ name, less, more }) => [html("option", { value: `${name} less` }, less), html("option", { value: `${name} more` }, more)];
    const aspects = Map.groupBy(features, (feature) => feature.aspect);
    for (const [aspect, members] of aspects) wishes.append(html("optgroup", { label: capital(aspect) }, members.map(options)));
  }

  attempt(add, problem, async () => offer(await tasting.features()));
  return { element, draw };
}
