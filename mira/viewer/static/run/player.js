// The chosen take, to hear and to keep. A small copy of its button stays in the top bar.

import { Deck } from "../audio/deck.js";
import { html, problemLine, redraw } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { downloads } from "./downloads.js";
import { lanes } from "./lanes.js";
import { verdictSummary } from "./verdict.js";

const BAR_HEIGHT_PX = 52;

export function playerCard(context) {
  const deck = new Deck(drawTransport);
  const [problem, savingProblem] = [problemLine(), problemLine()];
  const waves = lanes(context, deck, problem, drawTransport);
  const commands = {
    play: () => (deck.playing || waves.heardName()) && deck.toggle(),
    loop: () => deck.toggleLoop(),
    compare: waves.compare,
    join: waves.nextJoin,
    match: waves.toggleMatching,
  };
  const [play, smallPlay] = [html("button.play", { onclick: commands.play }), html("button.play", { onclick: commands.play })];
  const [time, smallTime] = [html("span.time"), html("span.time")];
  const loop = html("button.quiet", { onclick: commands.loop }, icon("loop"), "Loop");
  const match = html("button.quiet", { onclick: commands.match }, icon("level"), "Match loudness");
  const trims = html("span.hint.trims");
  const [summary, files, silent] = [html("div.verdict"), html("div.downloads"), html("p.hint.silent")];
  const transport = html("div.line", time, loop, match, trims);
  const toolbar = html("div.toolbar", { hidden: true }, smallTime, smallPlay);
  const element = html("section.card.player", { "aria-label": "Player" }, html("div.top", play, summary), waves.element, silent, problem, html("div.bottom", transport, files), savingProblem);
  let frame;

  function drawTransport() {
    for (const button of [play, smallPlay]) {
      redraw(button, icon(deck.playing ? "pause" : "play"));
      button.ariaLabel = deck.playing ? "Pause" : "Play";
      button.ariaDisabled = String(!deck.playing && !waves.heardName());
    }
    loop.ariaPressed = String(deck.loop);
    match.ariaPressed = String(waves.isMatched());
    match.hidden = !waves.canCompare();
    trims.textContent = waves.trims().join(", ");
    transport.hidden = !waves.heardName();
    drawTime();
  }

  function drawTime() {
    time.textContent = `${clock(Math.min(deck.position, deck.duration))} / ${clock(deck.duration)}`;
    smallTime.textContent = `${waves.heardName() ?? ""} · ${clock(deck.position)}`;
    waves.showPosition(deck.position);
    cancelAnimationFrame(frame);
    if (deck.playing) frame = requestAnimationFrame(drawTime);
  }

  function select(run, take) {
    redraw(summary, verdictSummary(run, take, context.choose));
    redraw(files, downloads(context, run, take, savingProblem));
    waves.show(run, take);
    silent.hidden = Boolean(take.files.audio) || take.score === null;
    silent.textContent = context.config.exported ? "This take's audio is not in the export." : "This take has no audio.";
    drawTransport();
  }

  const sighting = new IntersectionObserver((entries) => (toolbar.hidden = entries.at(-1).isIntersecting || !waves.heardName()), {
    rootMargin: `-${BAR_HEIGHT_PX}px 0px 0px`,
  });
  sighting.observe(play);
  context.signal.addEventListener("abort", () => {
    sighting.disconnect();
    deck.close();
  });

  return { element, toolbar, select, commands, isPlaying: () => deck.playing };
}
