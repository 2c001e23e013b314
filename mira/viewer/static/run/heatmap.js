// Every item against every take.

import { card, html, redraw, reveal } from "../lib/dom.js";
import { bySource, score } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { markChosen, walker } from "./choices.js";
import { mark, markLegend, outcomeWord } from "./marks.js";
import { belief, fatalVerdict, isEdit } from "./model.js";

export function heatMapCard({ choose }) {
  const table = html("table", { onclick: onClick, onkeydown: walker(moves, choose) });
  const band = html("div.band"); // It lies over the chosen column, so that choosing repaints none of the cells.
  const scroller = html("div.scroller", table, band);
  let ids = [];
  let shownId;
  let chosenCell;

  function placeBand() {
    if (chosenCell) Object.assign(band.style, { translate: `${chosenCell.offsetLeft}px`, width: `${chosenCell.offsetWidth}px` });
  }

  function moves(id) {
    const place = ids.indexOf(id);
    return { ArrowLeft: ids[place - 1], ArrowRight: ids[place + 1], Home: ids[0], End: ids.at(-1) };
  }

  function onClick(event) {
    const cell = event.target.closest("td, th");
    if (cell) choose(ids[cell.cellIndex - 1]);
  }

  function draw(run) {
    // Each edit stands beside the take that it was made from.
    const takes = [...Map.groupBy(run.takes, (take) => take.origin).values()].flat();
    ids = takes.map((take) => take.id);
    const heading = (take) => {
      const attributes = { "data-key": take.id, "data-take": take.id, "data-best": take.id === run.best, title: isEdit(take) && `An edit of ${take.parent}` };
      return html("th", { scope: "col" }, html("button", attributes, isEdit(take) && icon("scissors"), take.id));
    };
    const groups = bySource(run.rubric.items).map(([title, items]) =>
      html("tbody", html("tr.group", html("th", { scope: "rowgroup" }, title)), items.map((item) => row(takes, item))),
    );
    table.style.setProperty("--takes", ids.length);
    redraw(
      table,
      html("thead", html("tr", html("th", { scope: "col", "aria-label": "Item" }), takes.map(heading))),
      groups,
      html("tfoot", html("tr", html("th", { scope: "row" }, "Score"), takes.map((take) => html("td", fatalVerdict(take) ? "out" : score(take.score))))),
    );
  }

  function select(_run, take) {
    const button = markChosen(table, take.id);
    chosenCell = button.parentElement;
    placeBand();
    if (take.id !== shownId) reveal(scroller, button, table.rows[0].cells[0].offsetWidth);
    shownId = take.id;
  }

  new ResizeObserver(placeBand).observe(table);
  return { element: card("heat-map", "Items by take", markLegend(), scroller), draw, select };
}

function row(takes, item) {
  const cell = (take) => {
    const verdict = take.verdicts[item.id];
    const found = belief(verdict) === null ? outcomeWord(verdict) : `${outcomeWord(verdict)}, ${score(belief(verdict))}`;
    return html("td", { title: `${take.id}: ${found}${verdict ? `. ${verdict.evidence}` : ""}` }, mark(verdict));
  };
  return html("tr", html("th", { scope: "row", title: item.text }, html("span", item.text)), takes.map(cell));
}
