// Runs as the service gives them. Everything goes through `fetch`, since nothing else can carry the token.

import { noteReachable } from "./connection.js";
import { replaceToken, token } from "./token.js";

const RECONNECT_PAUSE_MS = 1500;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The answer's `body` and its `tag`. A read that has a `signal` waits out an outage, until that is aborted. */
async function send(path, request = {}) {
  const { headers, as = "json", ...options } = request;
  const used = token();
  const authorization = used === null ? {} : { Authorization: `Bearer ${used}` };
  let response;
  let body;
  try {
    response = await fetch(`v1/${path}`, { ...options, headers: { ...headers, ...authorization } });
    body = await (response.ok ? response[as]() : response.json().catch(() => null));
  } catch (error) {
    if (options.signal?.aborted) throw error;
    noteReachable(false);
    if (!options.signal) throw new Error("No answer came from mira. Try again.");
    await pause(RECONNECT_PAUSE_MS);
    return send(path, request);
  }
  noteReachable(true);
  if (response.status === 401) {
    await replaceToken(used);
    return send(path, request);
  }
  if (response.ok || response.status === 304) return { body, tag: response.headers.get("ETag") };
  throw new Error(typeof body?.detail === "string" ? body.detail : `The service answered with status ${response.status}.`);
}

const get = async (path, signal, as) => (await send(path, { signal, as })).body;

const post = async (path, body, headers) =>
  (await send(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...headers } })).body;

let unanswered = {};

/** An order that is sent again after a lost answer keeps its key, so that it is not paid for twice. */
async function order(path, body) {
  const content = JSON.stringify([path, body]);
  if (content !== unanswered.content) unanswered = { content, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const answer = await post(path, body, { "Idempotency-Key": unanswered.key });
  unanswered = {};
  return answer;
}

const run = (id, ...parts) => ["runs", id, ...parts].map(encodeURIComponent).join("/");

export const service = {
  config: (signal) => get("config", signal),
  runs: (query, signal) => get(`runs?${new URLSearchParams(query)}`, signal),
  file: (id, path, signal) => get(run(id, "files", ...path.split("/")), signal, "blob"),
  archive: (id) => get(run(id, "deliveries.zip"), undefined, "blob"),
  score: (id, take, signal) => get(run(id, "takes", take.id, "score.svg"), signal, "blob"),
  rubric: (brief) => post("rubrics", brief),
  start: (wishes) => order("runs", wishes),
  resume: (id, extension) => order(run(id, "resume"), extension),
  cancel: (id) => post(run(id, "cancel"), {}),
  favourite: (id, taste) => get(`${run(id, "favourite")}?${new URLSearchParams({ taste })}`),
  chooseFavourite: (id, taste, take) => post(run(id, "favourite"), { taste, take }),

  /** While the run has not changed since the trace `known`, the answer is that same object. */
  async trace(id, signal, known) {
    const headers = known?.tag && { "If-None-Match": known.tag };
    const { body, tag } = await send(run(id, "trace"), { signal, headers, cache: "no-store" });
    return body ? { ...body, tag } : known;
  },
};

const asRater = (path, rater) => `${path}?${new URLSearchParams({ rater })}`;

/** The routes of `mira study serve`. */
export const studying = {
  progress: (rater) => get(asRater("tasks", rater)),
  task: (rater, task) => get(asRater(`tasks/${task}`, rater)),
  recording: (rater, task, letter) => get(asRater(`tasks/${task}/${letter}`, rater), undefined, "blob"),
  rate: (rater, task, letter, answer) => post(asRater(`tasks/${task}/${letter}`, rater), answer),
};

/** The routes of `mira taste learn`. */
export const tasting = {
  round: () => post("round", {}),
  recording: (piece) => get(`pieces/${piece}`, undefined, "blob"),
  rank: (order, skip) => post("rankings", { order, skip }),
  correct: (feature, wish) => post("corrections", { feature, wish }),
  features: () => get("features"),
};
