// A set of buttons, one for each take, that is a single stop for the Tab key and is walked with the arrows.

/** Mark the chosen take's button, and return it. If the focus is in the set, it moves along. */
export function markChosen(container, id) {
  let chosen;
  for (const button of container.querySelectorAll("[data-take]")) {
    const isChosen = button.dataset.take === id;
    button.tabIndex = isChosen ? 0 : -1;
    button.ariaCurrent = isChosen ? "true" : null;
    if (isChosen) chosen = button;
  }
  if (container.contains(document.activeElement)) chosen.focus({ preventScroll: true });
  return chosen;
}

/** A key handler. `moves(id)` gives, by the name of a key, the id of the take that it leads to from take `id`. */
export function walker(moves, choose) {
  return (event) => {
    const { take } = event.target.dataset;
    const targets = take && !event.altKey && !event.metaKey ? moves(take) : {};
    if (!(event.key in targets)) return;
    event.preventDefault();
    choose(targets[event.key]);
  };
}
