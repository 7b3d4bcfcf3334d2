import { createRequire } from 'node:module';
import type { CrackedDocument, LanguageRun } from '../definitions/document.js';
import { once } from '../definitions/once.js';
import type * as LanguageModel from './language-model.js';
import { isPlainEnglish } from './plain-english.js';

/** A window runs from a paragraph's start to the first paragraph break after this many characters. */
const SHORTEST_WINDOW = 200;
/** Where paragraphs are longer than this, lines stand in for them. */
const LONGEST_WINDOW = 2000;
/** How much of a window is read. */
const SAMPLE_LENGTH = 280;
/** Windows between two samples that agree are not read, if the samples are no further apart than this... */
const SHORTEST_STRIDE = 4000;
/** ...or than this share of the text. */
const STRIDE_SHARE = 1 / 100;
const FEWEST_WORD_BYTES = 40;
/** Names and jargon score low, or alike in many languages, while a sentence has a clear winner. */
const LOWEST_SCORE = 0.67;
const NARROWEST_LEAD = 1.05;

/** Words as prose has them: letters between spaces and punctuation, which leaves out code, addresses and part numbers. */
const PROSE_WORD =
  /(?<![^\s"“„«'‘(¿¡])\p{L}[\p{L}\p{M}'’-]*(?=[.,;:!?"”“»)،؟।]*(?:\s|$))|[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]+/gu;

const model = once((): typeof LanguageModel => createRequire(import.meta.url)('#dist/crack/language-model.js'));

/** The language of a short text, if it is prose and the detector is sure. */
export function languageOf(text: string): string | undefined {
  const sample = text
    .slice(0, SAMPLE_LENGTH * 2)
    .replace(/\s{2,}/g, ' ')
    .slice(0, SAMPLE_LENGTH);
  const found = sample.match(PROSE_WORD) ?? [];
  const words = found.join(' ');
  if (words.length < sample.length * 0.6 || Buffer.byteLength(words) < FEWEST_WORD_BYTES) return undefined;
  if (isPlainEnglish(found)) return 'en';
  const result = model().detector.detect(words);
  const [best = 0, second = 0] = Object.values(result.getScores());
  // Scores crowd together as they near 1, so the lead is taken between their odds.
  const lead = best / (1 - best) / (second / (1 - second));
  return best >= LOWEST_SCORE && lead >= NARROWEST_LEAD && result.isReliable() ? result.language : undefined;
}

/** Samples sparsely, and bisects between samples that differ to find the paragraph where the language changes. */
export function detectLanguages(content: string): Pick<CrackedDocument, 'language' | 'languageRuns'> {
  const starts = windowStarts(content);
  const stride = Math.max(SHORTEST_STRIDE, content.length * STRIDE_SHARE);
  const sample = (index: number) => languageOf(content.slice(starts[index], starts[index + 1]));
  const languageRuns: LanguageRun[] = [];

  function note(index: number, language: string | undefined): void {
    if (!language || language === languageRuns.at(-1)?.language) return;
    languageRuns.push({ offset: languageRuns.length === 0 ? 0 : starts[index], language });
  }

  function bisect(low: number, atLow: string | undefined, high: number, atHigh: string | undefined): void {
    if (high - low < 2 || (atLow === atHigh && starts[high] - starts[low] <= stride)) return;
    const middle = (low + high) >> 1;
    const atMiddle = sample(middle);
    bisect(low, atLow, middle, atMiddle);
    note(middle, atMiddle);
    bisect(middle, atMiddle, high, atHigh);
  }

  const last = starts.length - 1;
  const atFirst = sample(0);
  const atLast = last > 0 ? sample(last) : atFirst;
  note(0, atFirst);
  bisect(0, atFirst, last, atLast);
  note(last, atLast);
  return languageRuns.length > 0 ? { language: longest(languageRuns, content.length), languageRuns } : { languageRuns };
}

function windowStarts(content: string): number[] {
  const starts = [0];
  for (let start = 0; ; ) {
    const ahead = content.slice(start + SHORTEST_WINDOW, start + LONGEST_WINDOW);
    const paragraphEnd = ahead.indexOf('\n\n');
    const step = paragraphEnd >= 0 ? paragraphEnd + 2 : ahead.lastIndexOf('\n') + 1 || ahead.length;
    start += SHORTEST_WINDOW + step;
    if (start + SHORTEST_WINDOW / 2 >= content.length) return starts;
    starts.push(start);
  }
}

function longest(runs: LanguageRun[], contentLength: number): string {
  const lengths = new Map<string, number>();
  runs.forEach(({ offset, language }, index) => {
    lengths.set(language, (lengths.get(language) ?? 0) + (runs[index + 1]?.offset ?? contentLength) - offset);
  });
  return [...lengths].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}
