import { GristmillError } from '../../definitions/errors.js';
import type { Literal } from '../../definitions/query.js';
import { LONG_INTEGER } from './value-tests.js';

export type Token = { text: string; offset: number } & (
  | { kind: 'literal'; value: Literal }
  | { kind: 'name' | 'symbol' | 'end' }
);

const TOKEN = new RegExp(
  [
    /'(?<string>[^']*(?:''[^']*)*)'(?!')/,
    /(?<date>\d{4}-\d\d-\d\d)(?<time>T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?<zone>Z|[+-]\d\d:\d\d)?/,
    /(?<number>-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)/,
    /(?<name>-INF\b|[\p{L}_][\p{L}\d_.]*)/u,
    /[(),:/]/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'uy',
);
const CONSTANTS = new Map<string, Literal>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', Number.NaN],
  ['INF', Number.POSITIVE_INFINITY],
  ['-INF', Number.NEGATIVE_INFINITY],
]);

export function filterError(offset: number, problem: string): GristmillError {
  return new GristmillError('invalid', `Invalid filter at character ${offset + 1}: ${problem}`);
}

/** The last token is the end. */
export function tokenizeFilter(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; ) {
    if (/\s/.test(source[offset])) {
      offset++;
      continue;
    }
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(source);
    if (!match) throw filterError(offset, adviceFor(source[offset]));
    tokens.push(toToken(match[0], offset, match.groups ?? {}));
    offset += match[0].length;
  }
  return [...tokens, { kind: 'end', text: '', offset: source.length }];
}

function adviceFor(character: string): string {
  if (character === "'") return 'this string is never closed';
  if ('"“”‘’'.includes(character)) return "strings go in plain single quotes, as in title eq 'Plan'";
  if ('&|'.includes(character)) return `join conditions with "and" or "or", not "${character}"`;
  if ('=<>!'.includes(character)) return `compare with eq, ne, gt, ge, lt or le, not "${character}"`;
  return `"${character}" is not expected`;
}

function toToken(text: string, offset: number, parts: Record<string, string | undefined>): Token {
  const literal = (value: Literal): Token => ({ kind: 'literal', value, text, offset });
  if (parts.string !== undefined) return literal(parts.string.replaceAll("''", "'"));
  if (parts.number) return literal(LONG_INTEGER.test(text) ? text : Number(text));
  if (parts.date) {
    const moment = new Date(`${parts.date}${parts.time ?? 'T00:00'}${parts.zone ?? 'Z'}`);
    // `Date` would roll the 30th of February over into March.
    const isReal = !Number.isNaN(moment.getTime()) && new Date(parts.date).toISOString().startsWith(parts.date);
    if (!isReal) throw filterError(offset, `${text} is not a date`);
    return literal(moment);
  }
  const constant = CONSTANTS.get(text);
  return constant === undefined ? { kind: parts.name ? 'name' : 'symbol', text, offset } : literal(constant);
}
