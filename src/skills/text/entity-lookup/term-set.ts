/** Gets a term that matches the text up to `end`. */
export type TermSink = (term: string, end: number, distance: number) => void;

/** The terms that share their first `depth` units. */
interface Branch {
  depth: number;
  /** The last of those units. */
  unit: number;
  /** The term that has no more. */
  whole?: string;
  longer: string[];
  /** Made when a search first comes here, so that a long list takes little more memory than its text. */
  children?: Map<number, Branch>;
}

/**
 * Terms that may differ from the text by `reach` edits: insertions, deletions, changes and swaps of neighbours.
 * They form a trie, and a search follows only the branches that are still within reach.
 */
export class TermSet {
  private readonly root: Branch;
  /** By depth, a band of the table of distances: cell `i` is for a stretch of `depth + i - reach` units. */
  private readonly rows: Uint8Array[];

  constructor(
    terms: Iterable<string>,
    private readonly reach: number,
  ) {
    this.root = { depth: 0, unit: -1, longer: [...terms] };
    this.rows = [Uint8Array.from({ length: 2 * reach + 1 }, (_, cell) => (cell < reach ? reach + 1 : cell - reach))];
  }

  /** Finds every term that matches some stretch of `text` from `start` on. */
  search(text: string, start: number, sink: TermSink): void {
    const { reach, rows } = this;
    const pending = [this.root];
    /** The units of the branches that lead to the current one. */
    const path: number[] = [];
    for (let branch = pending.pop(); branch; branch = pending.pop()) {
      const { depth, whole } = branch;
      path[depth] = branch.unit;
      const least = depth === 0 ? 0 : this.fillRow(text, start, depth, path);
      if (least > reach) continue;
      const row = rows[depth];
      const position = start + depth - reach;
      for (let cell = 0; whole && cell < row.length && position + cell <= text.length; cell++) {
        if (row[cell] <= reach) sink(whole, position + cell, row[cell]);
      }
      const children = childrenOf(branch);
      if (least < reach) {
        for (const child of children.values()) pending.push(child);
        continue;
      }
      // With no edit to spare, a term can go on only as the text does.
      const firstChild = pending.length;
      for (let cell = 0; cell < row.length; cell++) {
        const child = row[cell] === reach && children.get(text.charCodeAt(position + cell));
        if (child && !pending.includes(child, firstChild)) pending.push(child);
      }
    }
  }

  /** Gives the row's least distance. */
  private fillRow(text: string, start: number, depth: number, path: number[]): number {
    const { reach, rows } = this;
    rows[depth] ??= new Uint8Array(2 * reach + 1);
    const row = rows[depth];
    const above = rows[depth - 1];
    let least = reach + 1;
    for (let cell = 0; cell < row.length; cell++) {
      const at = start + depth - 1 - reach + cell;
      let distance = reach + 1;
      if (at >= start) distance = Math.min(distance, above[cell] + (text.charCodeAt(at) === path[depth] ? 0 : 1));
      if (cell > 0) distance = Math.min(distance, row[cell - 1] + 1);
      if (cell + 1 < row.length) distance = Math.min(distance, above[cell + 1] + 1);
      const isSwap = at > start && text.charCodeAt(at - 1) === path[depth] && text.charCodeAt(at) === path[depth - 1];
      if (isSwap) distance = Math.min(distance, rows[depth - 2][cell] + 1);
      row[cell] = distance;
      least = Math.min(least, distance);
    }
    return least;
  }
}

function childrenOf(branch: Branch): Map<number, Branch> {
  if (branch.children) return branch.children;
  const depth = branch.depth + 1;
  branch.children = new Map();
  for (const term of branch.longer.splice(0)) {
    if (term.length < depth) continue;
    const unit = term.charCodeAt(branch.depth);
    const child = branch.children.get(unit) ?? { depth, unit, whole: undefined, longer: [], children: undefined };
    if (term.length === depth) child.whole = term;
    else child.longer.push(term);
    branch.children.set(unit, child);
  }
  return branch.children;
}
