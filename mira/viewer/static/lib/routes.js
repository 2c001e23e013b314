// Addresses. They live in the fragment, so that they work in an exported file too.

export const HOME = "#/";

export const runAddress = (...names) => `#/runs/${names.map(encodeURIComponent).join("/")}`;

/** The run and take that the address names, if any. */
export function currentRoute() {
  const [, page, runId, takeId] = location.hash.split("/").map(decodeURIComponent);
  return page === "runs" ? { runId, takeId } : {};
}
