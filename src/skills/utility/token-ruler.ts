import type { Ruler } from './pages.js';

export const ENCODER_NAMES = ['cl100k_base', 'r50k_base', 'p50k_base', 'p50k_edit'] as const;

/** Encoding is quadratic in the length of a word or a run of spaces, so a longer one is counted in parts. */
const MAX_RUN = 500;
const RUN = new RegExp(String.raw`\S{1,${MAX_RUN}}|\s{1,${MAX_RUN}}`, 'gu');
const CHARACTERS_PER_TOKEN = 4;

/** Measures in OpenAI's tokens. Each of `specialTokens` counts as one; any other, such as `<|endoftext|>`, is text. */
export async function tokenRuler(
  encoder: (typeof ENCODER_NAMES)[number],
  specialTokens: readonly string[],
): Promise<Ruler> {
  const { countTokens }: typeof import('gpt-tokenizer/encoding/cl100k_base') = await import(
    `gpt-tokenizer/encoding/${encoder}`
  );
  const options = { disallowedSpecial: new Set<string>() };

  function count(text: string, special: number = 0): number {
    if (special < specialTokens.length) {
      return text.split(specialTokens[special]).reduce((sum, part) => sum + count(part, special + 1) + 1, -1);
    }
    let total = 0;
    let start = 0;
    for (const { 0: run, index } of text.matchAll(RUN)) {
      if (run.length < MAX_RUN) continue;
      total += countTokens(text.slice(start, index + run.length), options);
      start = index + run.length;
    }
    return total + countTokens(text.slice(start), options);
  }

  const lengthOf: Ruler['lengthOf'] = (text, start, end) => count(text.slice(start, end));
  return {
    lengthOf,
    reach(text, from, limit, length) {
      const direction = Math.sign(limit - from);
      const tokensIn = (distance: number): number =>
        direction > 0 ? lengthOf(text, from, from + distance) : lengthOf(text, from - distance, from);
      return length === 0 ? from : from + direction * furthest(tokensIn, length, Math.abs(limit - from));
    },
  };
}

/** A distance of at most `most` that holds `budget` tokens, or as near below that as can be. */
function furthest(tokensIn: (distance: number) => number, budget: number, most: number): number {
  let [fitting, tooFar] = [0, most + 1];
  let guess = budget * CHARACTERS_PER_TOKEN;
  for (let attempt = 1; tooFar - fitting > 1; attempt++) {
    const distance = Math.min(Math.max(Math.round(guess), fitting + 1), tooFar - 1);
    const tokens = tokensIn(distance);
    if (tokens <= budget) fitting = distance;
    else tooFar = distance;
    // Proportion gets close at once on even text. Halving bounds the work on any other.
    const halves = attempt > 4 && attempt % 2 === 1;
    guess = halves ? Math.min((fitting + tooFar) / 2, fitting * 2) : (distance * (budget + 0.5)) / Math.max(tokens, 1);
  }
  // Part of a word may take more tokens than all of it, so the rest of the text may fit after all.
  return fitting < most && most < fitting * 2 && tokensIn(most) <= budget ? most : fitting;
}
