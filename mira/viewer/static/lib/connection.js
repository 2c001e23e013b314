// The one place that says when the service is out of reach.

import { html } from "./dom.js";

export const outageNotice = html("p.notice.outage", { role: "status", hidden: true }, "mira cannot be reached. Check that it is still running.");

export function noteReachable(isReachable) {
  outageNotice.hidden = isReachable;
}
