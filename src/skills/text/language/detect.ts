import iconv from 'iconv-lite';
import { detector } from '../../../crack/language-model.js';
import { softmax } from '../../../models/classify/softmax.js';
import { piecesOf } from '../spans.js';
import { UNKNOWN } from './codes.js';

/** About as much as the detector reads at once. */
const PIECE_LENGTH = 250;
const MOST_BYTES_READ = 350;
/** A longer text is judged by this many pieces, evenly spread. */
const MOST_PIECES = 200;
/** Makes scores match how often they are right. Fitted on the Universal Declaration of Human Rights. */
const TEMPERATURE = 1.5;
/** What the language of a hinted country gains, as a logarithm of odds. */
const HINT_WEIGHT = 2;
/** Text this long that fits no language well is in one that the detector lacks, or in none. */
const BYTES_TO_BE_SURE = 100;
const POOR_FIT = 0.55;
/** A stretch of bare words, unlike code or a table. */
const PROSE = /(?<!\S)(?:[\p{Ll}\p{M}'’-]{1,24},?\s+){12}/u;
const PLAIN_SCORE = 0.95;
/** Three words, or a few characters of a script without letter case. */
const SEVERAL_WORDS = /(?:\p{L}\p{L}\P{L}{1,9}\p{L}{0,30}){2}\p{L}|\p{Lo}[\p{Lo}\p{M}]{3}/u;
/** Addresses, numbers and codes, which belong to no language. */
const NOT_A_WORD = /[@\d]|:\/\/|^www\./;
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}]/u;

export interface Detection {
  language: string;
  /** The chance that a passage of the text is in this language: low for a word or two, and for a mixed text. */
  score: number;
}

/** `expected` is a language to favour where the text leaves doubt. */
export function detectLanguage(text: string, expected?: string): Detection | undefined {
  const pieces = piecesOf(text, PIECE_LENGTH);
  const stride = Math.ceil(pieces.length / MOST_PIECES);
  const weights = new Map<string | undefined, number>();
  let total = 0;
  for (const { start, end } of pieces.filter((_, index) => index % stride === 0)) {
    const words = text.slice(start, end).normalize().split(/\s+/).filter(isWord).join(' ');
    total += words.length;
    for (const [language, chance] of chancesOf(words, expected)) {
      weights.set(language, (weights.get(language) ?? 0) + chance * words.length);
    }
  }
  const [language, weight] = [...weights].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [undefined, 0]);
  return language ? { language, score: weight / total } : undefined;
}

/** The language of a text, if there is little doubt of it. Prose that fits no language is `UNKNOWN`. */
export function plainLanguageOf(text: string): string | undefined {
  const words = withoutNames(text);
  if (!SEVERAL_WORDS.test(words)) return undefined;
  const found = detectLanguage(words);
  if (!found) return PROSE.test(words) ? UNKNOWN : undefined;
  return found.score >= PLAIN_SCORE ? found.language : undefined;
}

/** Their spelling says nothing of the language around them. A text's first word stays. */
export function withoutNames(text: string): string {
  return text.replace(/(?<=\s)\p{Lu}\p{Ll}[\p{L}\p{M}]*/gu, '');
}

function isWord(word: string): boolean {
  return UNSPACED.test(word) || (/\p{L}/u.test(word) && !NOT_A_WORD.test(word));
}

function chancesOf(words: string, expected: string | undefined): [string | undefined, number][] {
  const result = detector.detect(words);
  const bytes = Math.min(Buffer.byteLength(words), MOST_BYTES_READ);
  const scores = Object.entries(result.getScores());
  // The detector doubts even plain Hindi, whose scores are lower than it expects.
  const fitsNone = bytes >= BYTES_TO_BE_SURE && !result.isReliable() && (scores[0]?.[1] ?? 0) < POOR_FIT;
  if (scores.length === 0 || fitsNone) return [[undefined, 1]];
  // A score's odds are the mean evidence of the text's n-grams, which grows surer with their number.
  const evidence = scores.map(
    ([language, score]) =>
      ((score / (1 - score)) * Math.sqrt(bytes)) / TEMPERATURE + (language === expected ? HINT_WEIGHT : 0),
  );
  return softmax(evidence).map((chance, index) => [scores[index][0], chance]);
}

/** `zh_chs` or `zh_cht`. Big5 lacks the simplified characters, and GBK keeps the traditional ones outside its core. */
export function chineseVariant(text: string): string {
  let lead = 0;
  for (const character of new Set(text.match(/\p{sc=Han}/gu))) {
    const [first, second] = iconv.encode(character, 'gbk');
    if (first >= 0xb0 && second >= 0xa1) lead++;
    if (iconv.encode(character, 'cp950').length === 2) lead--;
  }
  return lead >= 0 ? 'zh_chs' : 'zh_cht';
}
