import type { Hit } from '../library/search.js';
import type { Highlight } from '../search/highlight.js';
import { plain, shortPath, styled } from './terminal.js';

const EXCERPT_LENGTH = 420;
/** Text shown before the first highlight of an excerpt. */
const LEAD_IN = 80;
/** Choosing an excerpt is quadratic in the highlights that it weighs. */
const MAX_HIGHLIGHTS = 1000;
/** A longer key is an encoded path. */
const MAX_KEY_SHOWN = 40;

export function describeHit(hit: Hit, position: number): string[] {
  const place = shortPath(hit.source) + (hit.page === null ? '' : `, page ${hit.page}`);
  const details = plain([sectionOf(hit), hit.score.toFixed(3)].filter(Boolean).join('  '));
  return [
    `${position + 1}. ${styled('cyan', place)}  ${styled('dim', details)}`,
    `   ${excerpt(hit.text, hit.highlights?.slice(0, MAX_HIGHLIGHTS) ?? [])}`,
    '',
  ];
}

/** Where the hit is within its source: under its headings or, for a row among many, at its key. */
function sectionOf({ id, source, title, fields }: Hit): string {
  if (Array.isArray(fields.headings)) return fields.headings.slice(-2).join(' › ');
  const labels = [source.endsWith(title) ? '' : title, id.length > MAX_KEY_SHOWN ? '' : `id ${id}`];
  return labels.filter(Boolean).join(', ');
}

/** The stretch of text with the most different highlighted words, cut at spaces. */
function excerpt(text: string, highlights: readonly Highlight[]): string {
  const within = (from: number, to: number): Highlight[] =>
    highlights.filter(({ start, end }) => start >= from && end <= to);
  const varietyFrom = (from: number): number =>
    new Set(within(from, from + EXCERPT_LENGTH).map(({ start, end }) => text.slice(start, end).toLowerCase())).size;
  const starts = highlights.map(({ start }) => Math.max(0, Math.min(start - LEAD_IN, text.length - EXCERPT_LENGTH)));
  const best = starts.reduce((a, b) => (varietyFrom(b) > varietyFrom(a) ? b : a), 0);
  const from = best === 0 ? 0 : cutNear(text, best);
  const to = cutNear(text, from + EXCERPT_LENGTH);

  let shown = from > 0 ? '…' : '';
  let at = from;
  for (const { start, end } of within(from, to)) {
    shown += plain(text.slice(at, start)) + styled(['bold', 'yellow'], plain(text.slice(start, end)));
    at = end;
  }
  return (shown + plain(text.slice(at, to)) + (to < text.length ? ' …' : '')).replace(/ +/g, ' ').toWellFormed();
}

/** The next space if one is near, else the next place that is not inside a character. */
function cutNear(text: string, at: number): number {
  const space = text.slice(at, at + 20).search(/\s/);
  if (space >= 0) return at + space;
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at;
}
