// Keeping up with a run under way. Events only say when to fetch the trace, so the page never replays the journal.

import { isActive } from "../lib/format.js";

const REDRAW_PAUSE_MS = 250;
const RECONNECT_PAUSE_MS = 1500;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function follower({ source, config, runId, signal }, { onTrace, onProblem }) {
  let active = false;
  let watching = false;
  let last = Promise.resolve();
  let next = null;

  function accept(run) {
    active = isActive(run);
    onProblem("");
    onTrace(run);
    if (active && !watching && !config.exported) watch();
  }

  /** One fetch at a time, and all the news that arrives during it is answered by one more. */
  function refresh() {
    next ??= last.then(async () => {
      next = null;
      const began = performance.now();
      const fetched = source.trace(runId, signal).then(accept).catch((error) => onProblem(error.message));
      // A large run rests for as long as it took, which leaves the page free for the user.
      last = fetched.then(() => pause(Math.max(REDRAW_PAUSE_MS, performance.now() - began)));
      await fetched;
    });
    return next;
  }

  async function watch() {
    watching = true;
    while (active && !signal.aborted) {
      // A broken stream needs no message of its own: if the service is gone, the refresh says so.
      await source.watch(runId, refresh, signal).catch(() => {});
      await refresh();
      if (active) await pause(RECONNECT_PAUSE_MS);
    }
    watching = false;
  }

  return { begin: accept, refresh };
}
