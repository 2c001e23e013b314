// Where each take stands in the picture of the tree: each a column to the right of its parent, on a grid.

const MAX_ROWS = 6;

export const NODE = { width: 136, height: 50 };
const GAP = { x: 36, y: 14 };

/** `places` maps each id to its column, row and top left corner. */
export function layOut(takes) {
  const depths = new Map();
  for (const take of takes) depths.set(take.id, (depths.get(take.parent) ?? -1) + 1);
  const groups = [...Map.groupBy(takes, (take) => depths.get(take.id)).values()];
  const branches = groups.length > 1;
  const rows = Math.min(MAX_ROWS, branches ? Math.max(...groups.map((group) => group.length)) : Math.ceil(takes.length / 5));
  const places = new Map();
  let column = 0;
  for (const group of groups) {
    // In their parents' order, so that few edges cross.
    const ordered = group.toSorted((a, b) => (places.get(a.parent)?.row ?? 0) - (places.get(b.parent)?.row ?? 0));
    for (let start = 0; start < ordered.length; start += rows, column++) {
      const some = ordered.slice(start, start + rows);
      const parentRows = some.map((take) => places.get(take.parent)?.row ?? (rows - 1) / 2);
      const centred = Math.floor(parentRows.reduce((sum, row) => sum + row) / some.length - (some.length - 1) / 2);
      const top = branches ? Math.max(0, Math.min(centred, rows - some.length)) : 0;
      some.forEach((take, index) => places.set(take.id, place(column, top + index)));
    }
  }
  const end = place(column, rows);
  return { places, width: Math.max(0, end.x - GAP.x), height: Math.max(0, end.y - GAP.y) };
}

const place = (column, row) => ({ column, row, x: column * (NODE.width + GAP.x), y: row * (NODE.height + GAP.y) });

/** The SVG path from a parent to its child. One that skips columns runs between the rows, clear of other takes. */
export function edge(from, to) {
  const [x, y, endY] = [from.x + NODE.width, from.y + NODE.height / 2, to.y + NODE.height / 2];
  const bend = (startX, startY, toY) => `C${startX + GAP.x / 2} ${startY} ${startX + GAP.x / 2} ${toY} ${startX + GAP.x} ${toY}`;
  if (to.column === from.column + 1) return `M${x} ${y}${bend(x, y, endY)}`;
  const lane = to.y + (from.row < to.row ? -GAP.y / 2 : NODE.height + GAP.y / 2);
  return `M${x} ${y}${bend(x, y, lane)}H${to.x - GAP.x}${bend(to.x - GAP.x, lane, endY)}`;
}
