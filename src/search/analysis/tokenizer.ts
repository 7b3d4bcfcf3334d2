/** Receives a word as it is written, its position counted in words, and its place in the text. */
export type WordSink = (word: string, position: number, start: number, end: number) => void;

/** As `WordSink`, but gets the word only where it is not simply the text from `start` to `end`. */
export type PlaceSink = (word: string | undefined, position: number, start: number, end: number) => void;

const SEPARATOR = 1;
const SPACED = 2;
/** Scripts whose words cannot be told apart by spaces. */
const UNSPACED = 3;
/** Belongs to whatever precedes it, be that a word or an emoji. */
const ATTACHED = 4;

const WORD_CHARACTER = /[\p{L}\p{N}]/u;
/** Marks, the Arabic stretching stroke, and what does not show, except the zero-width space. */
const ATTACHED_CHARACTER = /(?!\u200b)[\p{M}\p{DI}\u0640]/u;
const UNSPACED_CHARACTER =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ーｰﾞﾟ]/u;
/** A character and those that may compose with it: marks, half-width voicing marks, Hangul vowels and finals. */
const CLUSTER = /.[\p{M}ﾞﾟ\u1160-\u11ff]*/gu;
/** Soft hyphens, joiners, variation selectors, and the optional marks of Hebrew and Arabic. */
const OPTIONAL = /\p{DI}|\u0640|[\u0591-\u05c7]|[\u064b-\u065f]/gu;

/** Filled as characters are met. */
const kinds = new Uint8Array(0x110000);

function classify(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const spacing = UNSPACED_CHARACTER.test(character) ? UNSPACED : SPACED;
  if (ATTACHED_CHARACTER.test(character)) kinds[codePoint] = ATTACHED;
  else kinds[codePoint] = WORD_CHARACTER.test(character) ? spacing : SEPARATOR;
  return kinds[codePoint];
}

/**
 * Splits text into words, and returns how many positions they take.
 * Unspaced text is indexed as single characters and as overlapping pairs, and queried by its pairs.
 */
export function tokenize(text: string, purpose: 'index' | 'query', sink: WordSink): number {
  return findWords(text, purpose, (word, position, start, end) =>
    sink(word ?? text.slice(start, end), position, start, end),
  );
}

/** `tokenize` without making a string of each word. */
export function findWords(text: string, purpose: 'index' | 'query', sink: PlaceSink): number {
  let position = 0;
  let runKind = SEPARATOR;
  let runStart = 0;
  for (let at = 0; at <= text.length; at++) {
    let codePoint = at < text.length ? text.charCodeAt(at) : 0x20;
    if (codePoint >= 0xd800) codePoint = text.codePointAt(at) as number;
    const kind = kinds[codePoint] || classify(codePoint);
    if (kind !== runKind && kind !== ATTACHED) {
      if (runKind === SPACED) sink(undefined, position++, runStart, at);
      if (runKind === UNSPACED) position = emitUnspaced(text.slice(runStart, at), runStart, position, purpose, sink);
      runKind = kind;
      runStart = at;
    }
    if (codePoint > 0xffff) at++;
  }
  return position;
}

function emitUnspaced(run: string, start: number, position: number, purpose: string, sink: WordSink): number {
  const { characters, starts, ends } = normalCharacters(run);
  characters.forEach((character, index) => {
    const from = start + starts[index];
    if (purpose === 'index' || characters.length === 1) sink(character, position + index, from, start + ends[index]);
    if (index + 1 < characters.length) {
      sink(character + characters[index + 1], position + index, from, start + ends[index + 1]);
    }
  });
  return position + characters.length;
}

/** The characters of a run in normal form, which may be more or fewer than are written, and where each came from. */
function normalCharacters(run: string): { characters: string[]; starts: number[]; ends: number[] } {
  const characters: string[] = [];
  const starts: number[] = [];
  const ends: number[] = [];
  const isNormal = normalForm(run) === run;
  let at = 0;
  for (const written of isNormal ? run : (run.match(CLUSTER) as string[])) {
    for (const character of isNormal ? written : normalForm(written)) {
      characters.push(character);
      starts.push(at);
      ends.push(at + written.length);
    }
    at += written.length;
  }
  return { characters, starts, ends };
}

/** Without variants of width or composition, and without characters that do not show or are optional. */
export function normalForm(text: string): string {
  return text.normalize('NFKC').replace(OPTIONAL, '');
}
