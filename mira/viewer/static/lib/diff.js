// The difference between two prompts, word by word.

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const MAX_TABLE_CELLS = 16_000_000;

/** Runs of `{ change: "same" | "removed" | "added", text }`. Without the removed ones, they spell `after`. */
export function diffWords(before, after) {
  const [old, fresh] = [words(before), words(after)];
  const runs = [];
  const emit = (change, some) => {
    if (!some.length) return;
    if (runs.at(-1)?.change !== change) runs.push({ change, text: "" });
    runs.at(-1).text += some.map((word) => word.text).join("");
  };
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...commonWords(old, fresh), [old.length, fresh.length]]) {
    emit("removed", old.slice(i, nextI));
    emit("added", fresh.slice(j, nextJ));
    emit("same", fresh.slice(nextJ, nextJ + 1));
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return runs;
}

/** Each word or mark with the space after it. Case is ignored, since a moved phrase often gains a capital. */
function words(text) {
  const found = [];
  for (const { segment } of WORDS.segment(text)) {
    if (found.length && !segment.trim()) found.at(-1).text += segment;
    else found.push({ key: segment.toLowerCase(), text: segment });
  }
  return found;
}

/** The index pairs of a longest common subsequence. Texts too long to compare have nothing in common. */
function commonWords(old, fresh) {
  const width = fresh.length + 1;
  if ((old.length + 1) * width > MAX_TABLE_CELLS) return [];
  const longest = new Uint16Array((old.length + 1) * width);
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = fresh.length - 1; j >= 0; j--) {
      const at = i * width + j;
      longest[at] =
        old[i].key === fresh[j].key ? longest[at + width + 1] + 1 : Math.max(longest[at + width], longest[at + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < old.length && j < fresh.length; ) {
    if (old[i].key === fresh[j].key) pairs.push([i++, j++]);
    else if (longest[(i + 1) * width + j] >= longest[i * width + j + 1]) i++;
    else j++;
  }
  return pairs;
}
