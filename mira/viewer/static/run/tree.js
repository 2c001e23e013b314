// The search tree.

import { card, html, redraw, reveal, svg } from "../lib/dom.js";
import { isActive, score } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { markChosen, walker } from "./choices.js";
import { NODE, edge, layOut } from "./layout.js";
import { fatalVerdict, hindrance, isEdit, isImported, lineage, takeById } from "./model.js";

function actionOf(take) {
  if (isImported(take)) return "your recording";
  if (!isEdit(take)) return take.note ? `note: ${take.note}` : take.action;
  return take.rejected ? `not kept: ${take.rejected}` : take.operation.changes.join("; ");
}

const LOOKS = { failed: "failed", "ruled out": "failed", unfinished: "unfinished" };

/** What a take shows in place of its score, if anything. */
function stateOf(run, take) {
  const state = hindrance(take);
  if (!state) return fatalVerdict(take) ? "ruled out" : null;
  return state === "failed" || isActive(run) ? state : "unfinished";
}

export function treeCard({ choose }) {
  const canvas = html("div.canvas", { role: "group", "aria-label": "Takes", onkeydown: walker(moves, choose) });
  const scroller = html("div.scroller", canvas);
  const [editKey, pathKey] = [html("span", icon("scissors"), "an edit of the take on its left"), html("span", html("i.winning-path"), "path to the best take")];
  const legend = html("p.legend", editKey, pathKey);
  let run;
  let places;
  let shownId;

  function moves(id) {
    const { column, row } = places.get(id);
    const at = (wantedColumn, wantedRow) => [...places].find(([, other]) => other.column === wantedColumn && other.row === wantedRow)?.[0];
    const beside = (by) => at(column + by, row) ?? [...places].find(([, other]) => other.column === column + by)?.[0];
    const children = run.takes.filter((take) => take.parent === id);
    const winning = lineage(run, run.best);
    return {
      ArrowLeft: takeById(run, id).parent ?? beside(-1),
      ArrowRight: (children.find((take) => winning.has(take.id)) ?? children[0])?.id ?? beside(1),
      ArrowUp: at(column, row - 1),
      ArrowDown: at(column, row + 1),
      Home: run.takes[0].id,
      End: run.takes.at(-1).id,
    };
  }

  function node(take, isWinning) {
    const { x, y } = places.get(take.id);
    const state = stateOf(run, take);
    const isBest = take.id === run.best;
    const action = actionOf(take);
    const attributes = {
      "data-key": take.id,
      "data-take": take.id,
      "data-state": state && (LOOKS[state] ?? "pending"),
      "data-winning": isWinning,
      "data-edit": isEdit(take),
      title: action,
      "aria-label": [take.id, isBest && "best", state ?? `score ${score(take.score)}`, take.parent && `from ${take.parent}`, action].filter(Boolean).join(", "),
      style: { left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px`, "--score": take.score ?? 0 },
      onclick: () => choose(take.id),
    };
    const result = state ? html("span.state", state) : html("span.number", score(take.score));
    return html("button.node", attributes, html("span.line", html("b", take.id), isEdit(take) && icon("scissors"), isBest && icon("star"), result), html("span.action", action));
  }

  function draw(latest) {
    run = latest;
    const layout = layOut(run.takes);
    const winning = lineage(run, run.best);
    places = layout.places;
    const edges = run.takes
      .filter((take) => places.has(take.parent))
      .sort((a, b) => winning.has(a.id) - winning.has(b.id))
      .map((take) => svg("path", { d: edge(places.get(take.parent), places.get(take.id)), "data-winning": winning.has(take.id), "data-edit": isEdit(take) }));
    canvas.style.width = `${layout.width}px`;
    canvas.style.height = `${layout.height}px`;
    editKey.hidden = !run.takes.some(isEdit);
    pathKey.hidden = winning.size < 2;
    redraw(canvas, svg("svg.edges", { "aria-hidden": "true" }, edges), run.takes.map((take) => node(take, winning.has(take.id))));
  }

  function select(_run, take) {
    const button = markChosen(canvas, take.id);
    if (take.id !== shownId) reveal(scroller, button);
    shownId = take.id;
  }

  return { element: card("tree", "Search tree", legend, scroller), draw, select, focus: () => canvas.querySelector("[aria-current]").focus() };
}
