// The service's token, which is asked for once and kept only as long as the tab.

import { field, html } from "./dom.js";

const KEY = "mira-token";
let asking = null;

export const token = () => sessionStorage.getItem(KEY);

/** Resolves once there is a token other than the `refused` one. Requests that are refused together share one dialog. */
export async function replaceToken(refused) {
  if (token() !== refused) return;
  asking ??= ask(refused !== null).finally(() => (asking = null));
  sessionStorage.setItem(KEY, await asking);
}

function ask(wasWrong) {
  // A header can carry nothing but printable ASCII.
  const input = html("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });
  const dialog = html(
    "dialog.card",
    { "aria-label": "Token" },
    html(
      "form.stack",
      { method: "dialog" },
      html("h2", "This service needs its token"),
      wasWrong ? html("p.problem", "That token was refused.") : html("p.hint", "It is the value of MIRA_TOKEN on the server."),
      field("Token", input),
      html("button.primary", { value: "given" }, "Continue"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      if (dialog.returnValue) resolve(input.value.trim());
      else reject(new Error("This service needs its token. Reload the page to enter it."));
    });
  });
}
