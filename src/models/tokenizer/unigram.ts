/**
 * A SentencePiece vocabulary, sorted and packed into a few flat values. The library's trie of objects takes hundreds
 * of megabytes, and most of a second to make, for the 250,000 pieces of a multilingual model.
 */
export interface PackedVocabulary {
  /** The pieces in sorted order, end to end. */
  text: string;
  /** Where each piece starts in `text`, and then where the last ends. */
  starts: number[];
  ids: number[];
  scores: number[];
  unknownId: number;
  unknownScore: number;
}

/** What SentencePiece charges for an unknown character, beyond the rarest piece. */
const UNKNOWN_PENALTY = 10;

export function packVocabulary(pieces: [text: string, score: number][], unknownId: number): PackedVocabulary {
  const ids = pieces.map((_, id) => id).sort((a, b) => (pieces[a][0] < pieces[b][0] ? -1 : 1));
  const starts = [0];
  for (const id of ids) starts.push(starts[starts.length - 1] + pieces[id][0].length);
  const scores = ids.map((id) => pieces[id][1]);
  const unknownScore = scores.reduce((lowest, score) => Math.min(lowest, score)) - UNKNOWN_PENALTY;
  return { text: ids.map((id) => pieces[id][0]).join(''), starts, ids, scores, unknownId, unknownScore };
}

/** The ids of the likeliest way to cut `word` into pieces. */
export function segment(word: string, vocabulary: PackedVocabulary): number[] {
  const { starts, ids, scores, unknownId, unknownScore } = vocabulary;
  // For each position, the best path that ends there: its score and its last step.
  const best: { score: number; from: number; id: number }[] = new Array(word.length + 1);
  best[0] = { score: 0, from: 0, id: unknownId };
  function offer(from: number, to: number, id: number, stepScore: number): void {
    const score = best[from].score + stepScore;
    if (!best[to] || score > best[to].score) best[to] = { score, from, id };
  }

  let from = 0;
  for (const character of word) {
    // The pieces from `low` up to `high` begin with the text read so far, and the shortest is the first.
    let [low, high] = [0, ids.length];
    for (let depth = 0; from + depth < word.length && low < high; depth++) {
      const code = word.charCodeAt(from + depth);
      low = firstAtLeast(vocabulary, low, high, depth, code);
      high = firstAtLeast(vocabulary, low, high, depth, code + 1);
      if (low < high && starts[low + 1] - starts[low] === depth + 1)
        offer(from, from + depth + 1, ids[low], scores[low]);
    }
    offer(from, from + character.length, unknownId, unknownScore);
    from += character.length;
  }

  const path: number[] = [];
  for (let at = word.length; at > 0; at = best[at].from) {
    const continuesUnknown = best[at].id === unknownId && path.at(-1) === unknownId;
    if (!continuesUnknown) path.push(best[at].id);
  }
  return path.reverse();
}

/** The first piece in the range whose code unit at `depth` is `code` or more. */
function firstAtLeast(
  { text, starts }: PackedVocabulary,
  low: number,
  high: number,
  depth: number,
  code: number,
): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    const at = starts[middle] + depth;
    if (at < starts[middle + 1] && text.charCodeAt(at) >= code) high = middle;
    else low = middle + 1;
  }
  return low;
}
