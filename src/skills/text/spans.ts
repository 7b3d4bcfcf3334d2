/** A stretch of a text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

/** `Intl.Segmenter` takes time by the square of its input, so it gets no more than this at once. */
const SEGMENTED_AT_ONCE = 1000;
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });
/** Below U+0300, only CR LF makes a grapheme of more than one unit. */
const MAY_JOIN = /[^\0-\u02ff]|\r\n/;

export function spanOf(match: RegExpMatchArray): Span {
  const start = match.index as number;
  return { start, end: start + match[0].length };
}

/** Tells where a span lies in graphemes, which is how Azure's language skills count. */
export function graphemePlaces(text: string): (span: Span) => { offset: number; length: number } {
  if (!MAY_JOIN.test(text)) return ({ start, end }) => ({ offset: start, length: end - start });
  /** By position, how many graphemes start before it. */
  const before = new Uint32Array(text.length + 1);
  for (let from = 0; from < text.length; ) {
    const piece = text.slice(from, from + SEGMENTED_AT_ONCE);
    const starts = Array.from(graphemes.segment(piece), ({ index }) => from + index);
    // The last may be cut short, and a surrogate cut in half may belong to the one before it.
    const isCut = from + piece.length < text.length && starts.length > 2;
    from = isCut ? starts.splice(-2)[0] : from + piece.length;
    for (const start of starts) before[start + 1] = 1;
  }
  for (let position = 1; position <= text.length; position++) before[position] += before[position - 1];
  return ({ start, end }) => ({ offset: before[start], length: before[end] - before[start] });
}

/** Cuts a text into pieces of about `length`, after white space where there is any near. */
export function piecesOf(text: string, length: number, within: Span = { start: 0, end: text.length }): Span[] {
  const pieces: Span[] = [];
  for (let { start } = within; start < within.end; ) {
    const end = Math.min(nextGap(text, start + length, length), within.end);
    pieces.push({ start, end });
    start = end;
  }
  return pieces;
}

/** The place after the first white space from `position` on, if that is within `reach`. */
export function nextGap(text: string, position: number, reach: number): number {
  const found = text.slice(position, position + reach).search(/\s/);
  return Math.min(position + (found < 0 ? reach : found + 1), text.length);
}

/** Of spans that overlap, the one that comes first in `spans` stays. The result is in the order of the text. */
export function withoutOverlaps<Kind extends Span>(spans: readonly Kind[]): Kind[] {
  const taken = new Set<number>();
  const kept = spans.filter(({ start, end }) => {
    for (let position = start; position < end; position++) if (taken.has(position)) return false;
    for (let position = start; position < end; position++) taken.add(position);
    return true;
  });
  return kept.sort((a, b) => a.start - b.start);
}

/** The text with spaces in place of the spans, so that the rest keeps its offsets. */
export function blankOut(text: string, spans: readonly Span[]): string {
  return replaceSpans(text, spans, ({ start, end }) => ' '.repeat(end - start));
}

/** Spans may overlap: `replacement` gets the part of each that no earlier one covers. */
export function replaceSpans(text: string, spans: readonly Span[], replacement: (span: Span) => string): string {
  let result = '';
  let done = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    if (span.end <= done) continue;
    const start = Math.max(span.start, done);
    result += text.slice(done, start) + replacement({ start, end: span.end });
    done = span.end;
  }
  return result + text.slice(done);
}
