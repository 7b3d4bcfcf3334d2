import type { TokenBudget } from './model.js';

// Costs are in fortieths of a token. A word costs the sum of its characters, rounded up.
const TOKEN = 40;
const SPACE = 0;
/** Marks a character that ends the word before it and is a token by itself. */
const STANDALONE = 255;
const UNCLASSIFIED = 254;

/** The first match wins. Costs follow what the BERT vocabularies spend on running text. */
const CHARACTER_COSTS: readonly (readonly [RegExp, number])[] = [
  [/\s/, SPACE],
  [/[a-z]/, 5],
  [/[A-Z]/, 8],
  [/\d/, 14],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u, STANDALONE],
  [/\p{sc=Hangul}/u, 90],
  [/[\p{L}\p{N}]/u, 34],
  [/[\p{M}\p{Cs}]/u, 20],
];

/** By UTF-16 unit, filled on first sight: classifying all 65,536 would delay every start. */
const costs = new Uint8Array(0x10000).fill(UNCLASSIFIED);

function classify(code: number): number {
  const character = String.fromCharCode(code);
  costs[code] = CHARACTER_COSTS.find(([pattern]) => pattern.test(character))?.[1] ?? STANDALONE;
  return costs[code];
}

function estimateTokens(text: string): number {
  let tokens = 0;
  let wordCost = 0;
  for (let position = 0; position < text.length; position++) {
    const code = text.charCodeAt(position);
    let cost = costs[code];
    if (cost === UNCLASSIFIED) cost = classify(code);
    if (cost === SPACE || cost === STANDALONE) {
      tokens += (((wordCost + TOKEN - 1) / TOKEN) | 0) + (cost & 1);
      wordCost = 0;
    } else {
      wordCost += cost;
    }
  }
  return tokens + Math.ceil(wordCost / TOKEN);
}

/** A budget for when no tokenizer is known. Its counts resemble WordPiece's and need no vocabulary. */
export function estimatedBudget(maxTokens: number): TokenBudget {
  return { maxTokens, countTokens: estimateTokens };
}
