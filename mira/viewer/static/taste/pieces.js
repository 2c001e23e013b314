// A round's pieces, each to be heard and given a place.

import { Deck, decode } from "../audio/deck.js";
import { waveform } from "../audio/waveform.js";
import { html, redraw } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { tasting } from "../lib/service.js";

export const LETTERS = ["A", "B", "C", "D"];
const PLACES = [1, 2, 3, 4];
const BARS = 90;

export function pieceList(problem, onPlace) {
  const element = html("ul.pieces");
  const deck = new Deck(draw);
  let pieces = [];
  let current;
  let frame;

  function build(id, index) {
    const letter = LETTERS[index];
    const piece = { id, letter, place: null, wave: html("div.wave.loading"), time: html("span.time") };
    const toggle = (number) => html("button", { "aria-label": `Place ${letter} ${number}`, onclick: () => place(number, piece) }, number);
    const timeline = html("div.timeline", { onclick: (event) => hear(piece, event.offsetX / timeline.clientWidth) }, piece.wave);
    piece.play = html("button.play", { onclick: () => hear(piece) });
    piece.places = PLACES.map(toggle);
    piece.element = html("li", { "data-letter": letter }, piece.play, html("div.name", html("h2", letter), piece.time), timeline, html("div.places", piece.places));
    return piece;
  }

  async function load(piece) {
    try {
      piece.buffer = await decode(await tasting.recording(piece.id));
      const bars = waveform(piece.buffer, BARS);
      redraw(piece.wave, html("div", bars), html("div.played", bars.cloneNode(true)));
    } catch (error) {
      problem.textContent = `${piece.letter}: ${error.message}`;
    }
    piece.wave.classList.remove("loading");
    if (piece === current) deck.load(piece.buffer ?? null);
    draw();
  }

  /** From a share of its length. Without one, a new piece starts at the top and the current one pauses or goes on. */
  function hear(piece, share) {
    if (!piece) return;
    if (piece === current && share === undefined) return deck.toggle();
    current = piece;
    deck.load(null);
    deck.seek((share ?? 0) * (piece.buffer?.duration ?? 0));
    deck.load(piece.buffer ?? null);
    if (!deck.playing) deck.toggle();
  }

  function place(number, piece = current) {
    if (!piece) return;
    piece.place = piece.place === number ? null : number;
    draw();
    onPlace();
  }

  function draw() {
    for (const piece of pieces) {
      const sounding = piece === current && deck.playing;
      redraw(piece.play, icon(sounding ? "pause" : "play"));
      piece.play.ariaLabel = `${sounding ? "Pause" : "Play"} ${piece.letter}`;
      piece.wave.toggleAttribute("data-heard", piece === current);
      piece.places.forEach((button, index) => (button.ariaPressed = String(piece.place === PLACES[index])));
    }
    drawTime();
  }

  function drawTime() {
    for (const piece of pieces) {
      const [length, at] = [piece.buffer?.duration ?? 0, piece === current ? deck.position : 0];
      piece.time.textContent = clock(at || length);
      piece.element.style.setProperty("--played", at / (length || Infinity));
    }
    cancelAnimationFrame(frame);
    if (deck.playing) frame = requestAnimationFrame(drawTime);
  }

  return {
    element,
    place,
    hear(letter) {
      document.activeElement.blur(); // From here on, Space and Enter are the page's.
      hear(pieces.find((piece) => piece.letter === letter));
    },
    pause: () => hear(current),
    anyPlaced: () => pieces.some((piece) => piece.place),
    /** Tied groups from best to worst. Pieces without a place tie for last. */
    order: () => [...PLACES, null].map((number) => pieces.filter((piece) => piece.place === number)).filter((tie) => tie.length),

    show(ids) {
      if (deck.playing) deck.toggle();
      [pieces, current] = [ids.map(build), undefined];
      redraw(element, pieces.map((piece) => piece.element));
      pieces.forEach(load);
      draw();
      onPlace();
    },
  };
}
