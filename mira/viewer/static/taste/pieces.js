// A round's pieces, each to be heard and given a place.

import { playlist } from "../audio/playlist.js";
import { html, redraw } from "../lib/dom.js";
import { tasting } from "../lib/service.js";

export const LETTERS = ["A", "B", "C", "D"];
const PLACES = [1, 2, 3, 4];

export function pieceList(problem, onPlace) {
  const element = html("ul.pieces");
  const player = playlist(problem);
  let pieces = [];

  function build(id, index) {
    const letter = LETTERS[index];
    const piece = { id, letter, place: null };
    const toggle = (number) => html("button", { "aria-label": `Place ${letter} ${number}`, onclick: () => place(number, piece) }, number);
    piece.places = PLACES.map(toggle);
    piece.element = html("li", { "data-letter": letter }, player.add(letter, tasting.recording(id)), html("div.places", piece.places));
    return piece;
  }

  function place(number, piece = pieces.find(({ letter }) => letter === player.current())) {
    if (!piece) return;
    piece.place = piece.place === number ? null : number;
    draw();
  }

  function draw() {
    for (const piece of pieces) piece.places.forEach((button, index) => (button.ariaPressed = String(piece.place === PLACES[index])));
    onPlace();
  }

  return {
    element,
    place,
    hear: player.hear,
    pause: player.pause,
    anyPlaced: () => pieces.some((piece) => piece.place),
    /** Tied groups from best to worst. Pieces without a place tie for last. */
    order: () => [...PLACES, null].map((number) => pieces.filter((piece) => piece.place === number)).filter((tie) => tie.length),

    show(ids) {
      player.clear();
      pieces = ids.map(build);
      redraw(element, pieces.map((piece) => piece.element));
      draw();
    },
  };
}
