// Keeping up with a run, which any process may take further, or die on, at any time. No line of the journal tells of a
// death, so the page asks for the trace again and again, and gets an empty answer while nothing has changed.

import { isActive } from "../lib/format.js";
import { pause } from "../lib/service.js";

const ACTIVE_PAUSE_MS = 400;
const IDLE_PAUSE_MS = 1500;

export function follower({ source, config, runId, signal }, { onTrace, onProblem }) {
  let run;
  let last = Promise.resolve();

  async function fetchNews() {
    try {
      const latest = await source.trace(runId, signal, run);
      onProblem("");
      if (latest !== run) onTrace((run = latest));
    } catch (error) {
      onProblem(error.message);
    }
    return run;
  }

  /** The run as it is now. One fetch at a time, so that an old answer never follows a newer one. */
  const refresh = () => (last = last.then(fetchNews));

  async function begin(first) {
    onTrace((run = first));
    let took = 0;
    while (!config.exported && !signal.aborted) {
      // A large run rests for as long as it took, which leaves the page free for the user.
      await pause(Math.max(took, isActive(run) ? ACTIVE_PAUSE_MS : IDLE_PAUSE_MS));
      const began = performance.now();
      await refresh();
      took = Math.min(performance.now() - began, 2 * IDLE_PAUSE_MS);
    }
  }

  return { begin, refresh };
}
