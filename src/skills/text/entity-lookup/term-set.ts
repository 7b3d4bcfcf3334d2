/** Gets a term that matches the text up to `end`. */
export type TermSink = (term: string, end: number, distance: number) => void;

/** The terms from `low` to before `high`, which share their first `depth` units. */
interface Branch {
  low: number;
  high: number;
  depth: number;
}

/**
 * Terms that may differ from the text by `reach` edits: insertions, deletions, changes and swaps of neighbours.
 * The sorted list serves as a trie, so a search reads only the terms whose beginnings are still within reach.
 */
export class TermSet {
  private readonly terms: string[];

  constructor(
    terms: Iterable<string>,
    private readonly reach: number,
  ) {
    this.terms = [...terms].sort();
  }

  /** Finds every term that matches some stretch of `text` from `start` on. */
  search(text: string, start: number, sink: TermSink): void {
    const { terms, reach } = this;
    const tooFar = reach + 1;
    // In a row of the table of distances, cell `i` is for a stretch of `depth + i - reach` units.
    const firstRow = Array.from({ length: 2 * reach + 1 }, (_, cell) => (cell < reach ? tooFar : cell - reach));
    const pending = [{ low: 0, high: terms.length, depth: 0, row: firstRow, rowBefore: firstRow }];
    for (let branch = pending.pop(); branch; branch = pending.pop()) {
      const { low, depth, row, rowBefore } = branch;
      const position = start + depth - reach;
      if (terms[low].length === depth) {
        for (const [cell, distance] of row.entries()) {
          if (distance <= reach && position + cell <= text.length) sink(terms[low], position + cell, distance);
        }
      }
      const lastUnit = terms[low].charCodeAt(depth - 1);
      // With no edit to spare, a term can go on only with a unit that the text has near here.
      const near = text.slice(Math.max(start, position - Math.min(reach, 1)), position + row.length);
      for (const child of Math.min(...row) < reach ? this.childrenOf(branch) : this.childrenWith(branch, near)) {
        const unit = terms[child.low].charCodeAt(depth);
        const next: number[] = [];
        for (let cell = 0; cell < row.length; cell++) {
          const at = position + cell;
          const changed = at < start ? tooFar : row[cell] + (text.charCodeAt(at) === unit ? 0 : 1);
          const isSwap = at > start && text.charCodeAt(at - 1) === unit && text.charCodeAt(at) === lastUnit;
          const inserted = cell > 0 ? next[cell - 1] + 1 : tooFar;
          const deleted = cell + 1 < row.length ? row[cell + 1] + 1 : tooFar;
          next.push(Math.min(changed, inserted, deleted, isSwap ? rowBefore[cell] + 1 : tooFar));
        }
        if (Math.min(...next) <= reach)
          pending.push({ low: child.low, high: child.high, depth: depth + 1, row: next, rowBefore: row });
      }
    }
  }

  private childrenOf({ low, high, depth }: Branch): Branch[] {
    const children: Branch[] = [];
    for (let from = this.terms[low].length === depth ? low + 1 : low; from < high; ) {
      const to = this.firstFrom(this.terms[from].charCodeAt(depth) + 1, from, high, depth);
      children.push({ low: from, high: to, depth: depth + 1 });
      from = to;
    }
    return children;
  }

  private childrenWith({ low, high, depth }: Branch, units: string): Branch[] {
    const children: Branch[] = [];
    for (let index = 0; index < units.length; index++) {
      if (units.indexOf(units[index]) < index) continue;
      const unit = units.charCodeAt(index);
      const from = this.firstFrom(unit, low, high, depth);
      if (from === high || this.terms[from].charCodeAt(depth) !== unit) continue;
      children.push({ low: from, high: this.firstFrom(unit + 1, from, high, depth), depth: depth + 1 });
    }
    return children;
  }

  /** The first term in the range whose unit at `depth` is `unit` or above. */
  private firstFrom(unit: number, low: number, high: number, depth: number): number {
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.terms[middle].charCodeAt(depth) >= unit) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
