import { once } from '../../definitions/once.js';
import { splitsSurrogatePair } from '../chunk/cuts.js';
import type { Span } from '../chunk/packer.js';
import { sentenceEnds } from './sentences.js';

/** Measures text in some unit. */
export interface Ruler {
  lengthOf(text: string, start: number, end: number): number;
  /** The furthest offset on the way from `from` to `limit`, which may lie before it, that is within `length`. */
  reach(text: string, from: number, limit: number, length: number): number;
}

export interface PageSettings {
  maximumLength: number;
  /** Under half of `maximumLength`. */
  overlapLength?: number;
  maximumPages?: number;
  /** An ISO 639-1 code. */
  language?: string;
  /** Default: UTF-16 units. */
  ruler?: Ruler;
}

const CHARACTERS: Ruler = {
  lengthOf: (_text, start, end) => end - start,
  reach: (_text, from, limit, length) => Math.min(Math.max(limit, from - length), from + length),
};

/** How much text around a cut is enough to find words in a script without spaces. */
const WORD_CONTEXT = 32;
const wordSegmenter = once(() => new Intl.Segmenter('en', { granularity: 'word' }));

/**
 * Pages that end with a sentence where they can, else with a line or a word. Each starts where the one before it
 * ends, less the overlap. A page that would add nothing but white space is left out.
 */
export function splitPages(text: string, settings: PageSettings): Span[] {
  const { maximumLength, overlapLength = 0, maximumPages = Infinity, language, ruler = CHARACTERS } = settings;
  if (ruler === CHARACTERS && text.length <= maximumLength)
    return isBlank(text) ? [] : [{ start: 0, end: text.length }];
  const pages: Span[] = [];
  const sentences = sentenceEnds(text, language);
  let sentenceEnd = 0;
  for (let start = 0, covered = 0; covered < text.length && pages.length < maximumPages; ) {
    let end = ruler.reach(text, start, text.length, maximumLength);
    if (end < text.length) {
      // A first page shorter than the overlap would be repeated whole in the second.
      const least = Math.max(covered, ruler.reach(text, start, end, overlapLength));
      let lastEnd = 0;
      for (; sentenceEnd <= end; sentenceEnd = sentences.next().value ?? Infinity) lastEnd = sentenceEnd;
      end = lastEnd > least ? afterSpace(text, lastEnd, end) : cutWithinSentence(text, least, end);
      // Part of a word may take more tokens than all of it.
      while (end > covered + 2 && ruler.lengthOf(text, start, end) > maximumLength) end = wholeCharacter(text, end - 1);
    }
    if (!isBlank(text.slice(covered, end))) pages.push({ start, end });
    covered = end;
    start = ruler.reach(text, end, start, overlapLength);
    if (splitsSurrogatePair(text, start)) start++;
  }
  return pages;
}

function isBlank(text: string): boolean {
  return text.trimStart() === '';
}

function afterSpace(text: string, at: number, limit: number): number {
  return limit - text.slice(at, limit).trimStart().length;
}

function wholeCharacter(text: string, at: number): number {
  return splitsSurrogatePair(text, at) ? at - 1 : at;
}

/** Above `least` and at most `most`. A line break counts only if it leaves the page half full. */
function cutWithinSentence(text: string, least: number, most: number): number {
  const stretch = text.slice(least, most);
  const line = stretch.lastIndexOf('\n') + 1;
  if (line * 2 > stretch.length) return least + line;
  const word = /\s/.test(text[most]) ? stretch.length : stretch.search(/\s\S*$/) + 1;
  if (word * 2 > stretch.length) return least + word;
  const from = Math.max(least, most - WORD_CONTEXT);
  const segments = wordSegmenter().segment(text.slice(from, most + WORD_CONTEXT));
  const boundary = segments.containing(most - from)?.index ?? 0;
  const cut = wholeCharacter(text, boundary > 1 ? from + boundary : word > 0 ? least + word : most);
  return cut > least ? cut : most + 1;
}
