// Every pattern here must match in time linear in the text, which `Intl.Segmenter` does not.
import type { Span } from '../chunk/packer.js';

const CLOSERS = `["'”“’»«)\\]」』）]{0,3}`;
const POSSIBLE_END = new RegExp(
  [
    String.raw`(?<![.!?…])[.!?…]+${CLOSERS}(?=\s)`,
    // These scripts need not put a space after their marks.
    `[。！？｡।॥؟۔։።፧។]+["”’»)」』）]{0,3}`,
    String.raw`\n[^\S\n]*\n`,
  ].join('|'),
  'g',
);

/** How far to look on either side of a mark. */
const REACH = 16;
const WORD_START = String.raw`(?:^|[^\p{L}\p{N}'’])`;
/** What a full stop follows in mid-sentence, whatever comes next: an initial, a title, or an item's number. */
const NEVER_ENDS = new RegExp(
  String.raw`${WORD_START}(?:(?!I)\p{Lu}|Mrs?|Ms|Mme|Mlle|Sra?|Dra?|Prof|St|Mt|Hr|vs|cf|[eE]\.g|i\.e|z|bzw|vgl)$|\n {0,8}\d{1,3}$`,
  'u',
);
/** After these, it takes a capital letter to start a sentence. */
const ABBREVIATION = new RegExp(
  String.raw`${WORD_START}(?:\p{L}|etc|al|approx|ca|nos?|nr|figs?|eq|vol|pp|inc|ltd|co|corp|jr|dept|ave|rd|ft|min|max|usw|ph\.d|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$`,
  'iu',
);
const CONTINUATION = /^\s*[\p{Ll}\p{N}(]/u;
const SMALL_NUMBER = /\s\d{1,2}$/;
/** These write "the 3rd" as "3." */
const DOTTED_ORDINALS = new Set('bs cs da de et fi hr hu is lv no pl sk sl sr tr'.split(' '));

/** Where each sentence but the last ends, ascending. A blank line ends one too. `language` is an ISO 639-1 code. */
export function* sentenceEnds(text: string, language: string = 'en'): Generator<number, undefined> {
  for (const { 0: marks, index } of text.matchAll(POSSIBLE_END)) {
    if (!'.!?…'.includes(marks[0]) || endsSentence(text, index, marks, language)) yield index + marks.length;
  }
}

function endsSentence(text: string, at: number, marks: string, language: string): boolean {
  const seemsToGoOn = (): boolean => CONTINUATION.test(text.slice(at + marks.length, at + marks.length + REACH));
  if (/^[!?]+$/.test(marks)) return true;
  if (marks !== '.') return !seemsToGoOn();
  const before = at < REACH ? `\n${text.slice(0, at)}` : text.slice(at - REACH, at);
  if (NEVER_ENDS.test(before) || (DOTTED_ORDINALS.has(language) && SMALL_NUMBER.test(before))) return false;
  return !(seemsToGoOn() && ABBREVIATION.test(before));
}

/** The sentences in order, without the white space around them. */
export function sentenceSpans(text: string, language?: string): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (const to of [...sentenceEnds(text, language), text.length]) {
    const sentence = text.slice(from, to).trimStart();
    const start = to - sentence.length;
    if (sentence !== '') spans.push({ start, end: start + sentence.trimEnd().length });
    from = to;
  }
  return spans;
}
