// One run. Each part may have `draw(run)`, called when the run changes, and `select(run, take)`, called after that and
// whenever another take is chosen.

import { html } from "../lib/dom.js";
import { runAddress } from "../lib/routes.js";
import { changesCard } from "./changes.js";
import { continueCard } from "./continue.js";
import { deliveriesCard } from "./deliveries.js";
import { evidenceCard } from "./evidence.js";
import { favouriteCard } from "./favourite.js";
import { heading } from "./heading.js";
import { heatMapCard } from "./heatmap.js";
import { follower } from "./live.js";
import { memoryCard } from "./memory.js";
import { takeById } from "./model.js";
import { playerCard } from "./player.js";
import { progressCard } from "./progress.js";
import { researchCard } from "./research.js";
import { scoreCard } from "./score.js";
import { listenForShortcuts, shortcutsHelp } from "./shortcuts.js";
import { spentCard } from "./spent.js";
import { treeCard } from "./tree.js";

export async function runPage(page, runId, chosenId) {
  let run = await page.source.trace(runId, page.signal);
  let take;
  const context = { ...page, runId, choose, refresh };
  const parts = {
    heading: heading(context),
    player: playerCard(context),
    tree: treeCard(context),
    heatMap: heatMapCard(context),
    score: scoreCard(context),
    changes: changesCard(),
    more: continueCard(context),
    deliveries: deliveriesCard(context),
    favourite: favouriteCard(context),
    evidence: evidenceCard(),
    memory: memoryCard(),
    progress: progressCard(context),
    spent: spentCard(),
    research: researchCard(),
  };
  const live = follower(context, { onTrace: draw, onProblem: parts.heading.showProblem });
  const group = (selector, ...names) => html(selector, names.map((name) => parts[name].element));
  const ofSearch = group("div.column", "tree", "heatMap", "score");
  ofSearch.append(group("div.summary", "progress", "spent"), parts.research.element);
  const cards = html("div.cards", parts.player.element, ofSearch, group("div.column", "more", "deliveries", "changes", "favourite", "evidence", "memory"));

  function draw(latest) {
    run = latest;
    cards.dataset.takes = run.takes.length;
    for (const part of Object.values(parts)) part.draw?.(run);
    // The page follows the best take until the user picks one, but never away from what is being heard.
    select(chosenId ?? (parts.player.isPlaying() ? take?.id : run.best));
  }

  function select(id) {
    take = takeById(run, id) ?? takeById(run, run.best) ?? run.takes[0];
    if (take) for (const part of Object.values(parts)) part.select?.(run, take);
  }

  function choose(id) {
    if (!takeById(run, id)) return;
    chosenId = id;
    history.replaceState(null, "", runAddress(runId, id));
    select(id);
  }

  /** The run as it is now, for when the user has acted on it. */
  function refresh({ followBest = false } = {}) {
    if (followBest) {
      chosenId = undefined;
      history.replaceState(null, "", runAddress(runId));
      parts.tree.focus();
    }
    return live.refresh();
  }

  const step = (by) => choose(run.takes[run.takes.indexOf(take) + by]?.id);
  listenForShortcuts({ ...parts.player.commands, previous: () => step(-1), next: () => step(1), best: () => choose(run.best) }, page.signal);

  return {
    element: html("div.run", parts.heading.element, cards, shortcutsHelp()),
    toolbar: parts.player.toolbar,
    shown: () => live.begin(run),
  };
}
