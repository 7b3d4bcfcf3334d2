import type { Span } from '../chunk/packer.js';
import { sentenceSpans } from '../utility/sentences.js';

/** A line at least this long was wrapped, if the next goes on in lower case. */
const WRAPPED_LINE = 50;
/** A line without its indent, bullet or heading marks. */
const LINE = /(?![-*•#>]{1,6}\s)\S[^\n\r]*/g;

/**
 * The stretches to translate, each by itself: sentences, cut at the line breaks that do not merely wrap them.
 * What lies between them stays as it is.
 */
export function segmentsOf(text: string, language: string): Span[] {
  const segments: Span[] = [];
  for (const sentence of sentenceSpans(text, language)) {
    for (const { 0: whole, index } of text.slice(sentence.start, sentence.end).matchAll(LINE)) {
      const line = whole.trimEnd();
      const start = sentence.start + index;
      const last = segments.at(-1);
      if (last && last.end > sentence.start && continues(text, last, start)) last.end = start + line.length;
      else segments.push({ start, end: start + line.length });
    }
  }
  return segments.filter(({ start, end }) => /\p{L}/u.test(text.slice(start, end).replace(/\S+/g, withoutAddress)));
}

function continues(text: string, above: Span, start: number): boolean {
  const lineAbove = text.slice(Math.max(0, above.end - WRAPPED_LINE), above.end);
  const isLong = lineAbove.length === WRAPPED_LINE && !lineAbove.includes('\n');
  return isLong && text.slice(above.end, start).trim() === '' && /\p{Ll}/u.test(text[start]);
}

function withoutAddress(word: string): string {
  return /@|:\/\//.test(word) ? '' : word;
}
