// Runs as the service gives them. Everything goes through `fetch`, since nothing else can carry the token.

import { replaceToken, token } from "./token.js";

async function send(path, { headers, ...options } = {}) {
  const used = token();
  const authorization = used === null ? {} : { Authorization: `Bearer ${used}` };
  let response;
  try {
    response = await fetch(`v1/${path}`, { ...options, headers: { ...headers, ...authorization } });
  } catch (error) {
    throw options.signal?.aborted ? error : new Error("mira cannot be reached. Check that it is still running.");
  }
  if (response.status === 401) {
    await replaceToken(used);
    return send(path, { headers, ...options });
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `The service answered with status ${response.status}.`);
}

const get = async (path, signal) => (await send(path, { signal })).json();

const post = (path, body, headers) =>
  send(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", ...headers } });

let unanswered = {};

/** An order that is sent again after a lost answer keeps its key, so that it is not paid for twice. */
async function order(path, body) {
  const content = JSON.stringify([path, body]);
  if (content !== unanswered.content) unanswered = { content, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const answer = await (await post(path, body, { "Idempotency-Key": unanswered.key })).json();
  unanswered = {};
  return answer;
}

const run = (id, ...parts) => ["runs", id, ...parts].map(encodeURIComponent).join("/");

export const service = {
  config: () => get("config"),
  runs: (query, signal) => get(`runs?${new URLSearchParams(query)}`, signal),
  trace: (id, signal) => get(run(id, "trace"), signal),
  file: async (id, path, signal) => (await send(run(id, "files", ...path.split("/")), { signal })).blob(),
  score: async (id, take) => (await send(run(id, "takes", take.id, "score.svg"))).blob(),
  rubric: async (brief) => (await post("rubrics", brief)).json(),
  start: (wishes) => order("runs", wishes),
  resume: (id, extension) => order(run(id, "resume"), extension),
  cancel: (id) => post(run(id, "cancel"), {}),
  favourite: (id, taste) => get(`${run(id, "favourite")}?${new URLSearchParams({ taste })}`),
  chooseFavourite: async (id, taste, take) => (await post(run(id, "favourite"), { taste, take })).json(),

  /** Call `onNews` whenever the journal grows, until the run ends or the connection does. */
  async watch(id, onNews, signal) {
    const response = await send(run(id, "events"), { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const isKeepAlive = /^:.*\s*$/.test(chunk.value);
      if (!isKeepAlive) onNews();
    }
  },
};

/** The routes of `mira taste learn`. */
export const tasting = {
  round: async () => (await post("round", {})).json(),
  recording: async (piece) => (await send(`pieces/${piece}`)).blob(),
  rank: async (order, skip) => (await post("rankings", { order, skip })).json(),
  correct: async (feature, wish) => (await post("corrections", { feature, wish })).json(),
  features: () => get("features"),
};
