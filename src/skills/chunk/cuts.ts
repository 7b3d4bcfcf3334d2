// Where text may be cut. A finder yields ascending offsets; white space around them does not matter.
// Every pattern here must match in time linear in the text, which may be one line of 100 MB.

export type CutFinder = (text: string, maxTokens: number) => Iterable<number>;

const PARAGRAPH_BREAK = /\n[^\S\n]*\n/g;
const TABLE_ROW = /(?:^|\n)\| [^\n]*/g;
const LINE_BREAK = /\n/g;
const CLAUSE_END = /[,;:|،؛]\s|[，、；：—]/g;
const WORD_END = /\s+/g;

const CLOSERS = `["'”’»)\\]」』）]{0,3}`;
const ABBREVIATION = String.raw`(?:^|[\s(.])(?:\p{Lu}|Mrs?|Ms|Mme|Dr|Prof|St|Nos?|Figs?|Eq|Vol|vs|cf|pp?|e\.g|i\.e|al)\.`;
const LIST_NUMBER = String.raw`(?:^|\n) {0,8}\d{1,3}\.`;
const SENTENCE_END = new RegExp(
  [
    String.raw`[.!?…](?<!${ABBREVIATION}|${LIST_NUMBER})${CLOSERS}(?=\s{1,80}[^\s\p{Ll}])`,
    // These marks are unambiguous, and their scripts need not put a space after them.
    `[。！？｡।॥؟۔։።။។]{1,3}${CLOSERS}`,
  ].join('|'),
  'gu',
);

/** A line break in the middle of a sentence, as hard wrapping leaves it. */
const WRAPPED_BREAK = /(?<=[\p{L}\p{M},，、-] ?)\n {0,16}[\p{Ll}\p{Lo}]|(?<=\p{Lu}{2},?)\n {0,16}\p{Lu}{2}/uy;
const BREAK_BEFORE_LIST_ITEM = /\n[ \t]{0,16}(?:[-*•▪◦]|\d{1,3}[.)])\s/y;
const BREAK_AFTER_FULL_STOP = new RegExp(`(?<=[.!?。！？]${CLOSERS} ?)\n`, 'y');

function* endsOf(pattern: RegExp, text: string): Iterable<number> {
  for (const match of text.matchAll(pattern)) yield match.index + match[0].length;
}

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

function* tableRows(text: string): Iterable<number> {
  for (const row of text.matchAll(TABLE_ROW)) {
    yield row.index;
    yield row.index + row[0].length;
  }
}

/** Tells prose that was wrapped to a width from code, logs and lists, whose lines mean something. */
function isHardWrapped(text: string): boolean {
  let wrapped = 0;
  let deliberate = 0;
  for (const end of endsOf(LINE_BREAK, text)) {
    if (matchesAt(WRAPPED_BREAK, text, end - 1)) wrapped++;
    else if (!matchesAt(BREAK_AFTER_FULL_STOP, text, end - 1)) deliberate++;
  }
  return wrapped * 2 > deliberate;
}

function* deliberateLines(text: string): Iterable<number> {
  const wrapped = isHardWrapped(text);
  for (const end of endsOf(LINE_BREAK, text)) {
    if (!wrapped || matchesAt(BREAK_BEFORE_LIST_ITEM, text, end - 1)) yield end;
  }
}

/** Cuts where a rolling hash peaks, so that even text without spaces is cut at the same places after an edit. */
function* wordFragments(text: string, maxTokens: number): Iterable<number> {
  const reach = Math.max(2, maxTokens >> 1);
  for (let cut = 0; cut + reach < text.length; ) {
    const from = cut;
    let peak = Number.NEGATIVE_INFINITY;
    let hash = 0;
    for (let position = Math.max(0, from - 8); position < from + reach; position++) {
      hash = ((hash << 4) + Math.imul(text.charCodeAt(position), 0x9e3779b1)) | 0;
      if (position >= from && hash >= peak && !splitsSurrogatePair(text, position + 1)) {
        peak = hash;
        cut = position + 1;
      }
    }
    yield cut;
  }
}

export function splitsSurrogatePair(text: string, offset: number): boolean {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}

/** Best first. A finder sees only a stretch that is too long and that the finders before it could not cut further. */
export const CUT_FINDERS: readonly CutFinder[] = [
  (text) => endsOf(PARAGRAPH_BREAK, text),
  tableRows,
  deliberateLines,
  (text) => endsOf(SENTENCE_END, text),
  (text) => endsOf(LINE_BREAK, text),
  (text) => endsOf(CLAUSE_END, text),
  (text) => endsOf(WORD_END, text),
  wordFragments,
];
