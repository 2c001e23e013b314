// Questions about a trace that several parts of the page ask.

export const takeById = (run, id) => run.takes.find((take) => take.id === id);

export const itemText = (run, id) => run.rubric.items.find((item) => item.id === id)?.text ?? id;

export const isEdit = (take) => take.operation.editor !== null;

export const isImported = (take) => take.operation.kind === "import";

/** A take as a sentence names it. */
export const nameOf = (take) => (isImported(take) ? "your recording" : take.id);

export const totalCost = (takes) => takes.reduce((sum, take) => sum + take.cost, 0);

export const freeEdits = (run) => run.takes.filter((take) => isEdit(take) && !take.cost);

/** Whether the run only edited the user's recording, so that its budget and backend played no part. */
export const onlyEdited = (run) => run.takes.some(isImported) && !totalCost(run.takes);

/** A take's files by kind, audio first. The winner's delivered ones replace its own: they are converted and engraved. */
export function filesOf(run, take) {
  const isBest = take.id === run.best;
  const files = Object.entries(isBest ? { ...take.files, ...run.files } : take.files);
  // The winner's stems are deliveries of their own.
  const own = files.filter(([kind]) => !(isBest && run.deliveries.some(({ name }) => name === kind)));
  return Object.fromEntries(own.sort(([a], [b]) => (b === "audio") - (a === "audio")));
}

/** The failed verdicts that say where the fault lies. */
export const faultsOf = (run, verdicts) =>
  Object.entries(verdicts)
    .filter(([, verdict]) => verdict.span && verdict.passed === false)
    .map(([id, { span }]) => ({ text: itemText(run, id), span }));

/** The verdict that rules a take out, such as silence. */
export const fatalVerdict = (take) => Object.values(take.verdicts).find((verdict) => verdict.fatal);

/** The ids of a take and of all that it descends from. */
export function lineage(run, id) {
  const ids = new Set();
  for (let take = takeById(run, id); take && !ids.has(take.id); take = takeById(run, take.parent)) ids.add(take.id);
  return ids;
}

/** "passed", "failed", "hint", "unchecked", or "absent" where the take has not been judged on the item. */
export function outcome(verdict) {
  if (!verdict) return "absent";
  if (verdict.passed === null) return verdict.hint == null ? "unchecked" : "hint";
  return verdict.passed ? "passed" : "failed";
}

/** The score, or failing that the hint. */
export const belief = (verdict) => verdict?.score ?? verdict?.hint ?? null;

/** Why a take has no verdicts to show, in a word. Null if it has. */
export function hindrance(take) {
  if (take.error) return "failed";
  if (Object.keys(take.verdicts).length) return null;
  return Object.keys(take.files).length ? "judging" : isEdit(take) ? "editing" : "generating";
}

/** The items whose verdict differs from the parent's by more than the verifiers' noise. */
export function changes(run, take) {
  const parent = takeById(run, take.parent);
  return run.rubric.items.flatMap((item) => {
    const [before, after] = [parent?.verdicts[item.id], take.verdicts[item.id]];
    if (belief(before) === null || belief(after) === null) return [];
    const by = belief(after) - belief(before);
    return Math.abs(by) > run.tolerance || before.passed !== after.passed ? [{ item, before, after, by }] : [];
  });
}
