/** Receives a word as it is written, its position counted in words, and its place in the text. */
export type WordSink = (word: string, position: number, start: number, end: number) => void;

const SEPARATOR = 1;
const SPACED = 2;
/** Scripts whose words cannot be told apart by spaces. */
const UNSPACED = 3;

// Soft hyphens and joiners sit inside words.
const WORD_CHARACTER = /[\p{L}\p{N}\p{M}]|\u00ad|\u200c|\u200d/u;
const UNSPACED_CHARACTER =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ーｰﾞﾟ]|\u3099|\u309a/u;

/** Filled as characters are met. */
const kinds = new Uint8Array(0x110000);

function classify(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const spacing = UNSPACED_CHARACTER.test(character) ? UNSPACED : SPACED;
  kinds[codePoint] = WORD_CHARACTER.test(character) ? spacing : SEPARATOR;
  return kinds[codePoint];
}

/**
 * Splits text into words, and returns how many positions they take.
 * Unspaced text is indexed as single characters and as overlapping pairs, and queried by its pairs.
 */
export function tokenize(text: string, purpose: 'index' | 'query', sink: WordSink): number {
  let position = 0;
  let runKind = SEPARATOR;
  let runStart = 0;
  for (let at = 0; at <= text.length; at++) {
    const codePoint = at < text.length ? (text.codePointAt(at) as number) : 0x20;
    const kind = kinds[codePoint] || classify(codePoint);
    if (kind !== runKind) {
      if (runKind === SPACED) sink(text.slice(runStart, at), position++, runStart, at);
      if (runKind === UNSPACED) position = emitUnspaced(text.slice(runStart, at), runStart, position, purpose, sink);
      runKind = kind;
      runStart = at;
    }
    if (codePoint > 0xffff) at++;
  }
  return position;
}

function emitUnspaced(run: string, start: number, position: number, purpose: string, sink: WordSink): number {
  const characters = [...run.normalize('NFKC')];
  const clamp = (offset: number): number => Math.min(offset, start + run.length);
  let at = start;
  characters.forEach((character, index) => {
    const emit = (word: string): void => sink(word, position + index, clamp(at), clamp(at + word.length));
    if (purpose === 'index' || characters.length === 1) emit(character);
    if (index + 1 < characters.length) emit(character + characters[index + 1]);
    at += character.length;
  });
  return position + characters.length;
}
