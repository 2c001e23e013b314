// Building elements. Strings only ever become text nodes or attribute values, so no data can become markup.

/** `html("p.hint", { id: "x", onclick }, "text", child)`. Attributes are optional; false and null are left out. */
export function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function fill(element, classes, rest) {
  if (classes.length) element.classList.add(...classes);
  // What is typed runs in the direction of its own script.
  if (element.matches("input, textarea")) element.dir = "auto";
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The page's policy forbids style attributes, but not the style object.
    else if (name === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Replace the children. The keyboard's focus and open details stay with the elements of the same `data-key`. */
export function redraw(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement.dataset.key;
  const opened = [...container.querySelectorAll("details[open] > summary")].map((summary) => summary.dataset.key);
  const find = (key) => container.querySelector(`[data-key="${CSS.escape(key)}"]`);
  container.replaceChildren(...present(children));
  for (const key of opened) find(key)?.parentElement.setAttribute("open", "");
  if (focused) find(focused)?.focus({ preventScroll: true });
}

export function card(name, title, ...children) {
  return html(`section.card.${name}`, { "aria-label": title }, html("h2", title), children);
}

export function field(label, control) {
  return html("label.field", html("span", label), control);
}

export function details(key, summary, ...children) {
  return html("details", html("summary", { "data-key": key }, summary), children);
}

/** A list of names and values, without the rows whose value is empty. */
export function facts(rows) {
  const filled = rows.filter(([, value]) => value && value.length !== 0);
  return html("dl.facts", filled.map(([name, value]) => html("div", html("dt", name), html("dd", value))));
}

/** Scroll sideways to `element` without moving the page. `inset` is the width of what stays put at the left. */
export function reveal(scroller, element, inset = 0) {
  const frame = scroller.getBoundingClientRect();
  const box = element.getBoundingClientRect();
  if (box.left < frame.left + inset || box.right > frame.right) {
    scroller.scrollLeft += (box.left + box.right - frame.left - inset - frame.right) / 2;
  }
}

/** A clicked button would keep the focus, and Space or Enter would then repeat the click, not work the page's shortcut. */
export function releaseFocusAfterClicks() {
  // A click that the keyboard makes has no `detail`. A take's button keeps the focus, for the arrows.
  addEventListener("click", (event) => event.detail && event.target.closest("button:not([data-take]), summary")?.blur(), { capture: true });
}

/** Do what a button stands for, once at a time, and show in `problem` why it failed. */
export async function attempt(button, problem, work) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true"; // A button that is really disabled would drop the focus.
  problem.textContent = "";
  try {
    await work();
  } catch (error) {
    problem.textContent = error.message;
  } finally {
    button.ariaDisabled = null;
  }
}

export const problemLine = () => html("p.problem", { role: "alert" });
