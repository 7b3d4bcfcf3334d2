// Reads single values as people, spreadsheets and databases write them. What could mean two things is refused.

const MAX_QUOTED = 80;

/** Why a value does not fit its type, as the end of a sentence about that value. */
export class Misfit extends Error {}

export function misfit(cause: string): never {
  throw new Misfit(cause);
}

/** A value as a message shows it. */
export function quoted(value: unknown): string {
  const text = toText(value);
  const shown = text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED).toWellFormed()}…` : text;
  return typeof value === 'string' ? JSON.stringify(shown) : shown;
}

/** A list or an object becomes JSON, and bytes become base64. */
export function toText(value: unknown): string {
  if (typeof value !== 'object') return String(value);
  const plain = jsonForm(value instanceof Date ? value.toJSON() : value);
  if (typeof plain === 'string') return plain;
  return JSON.stringify(plain, function (this: Record<string, unknown>, name, converted) {
    // A Buffer has been through its own `toJSON` by now.
    return jsonForm(this[name] instanceof Uint8Array ? this[name] : converted);
  });
}

function jsonForm(value: unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof Float32Array) return Array.from(value);
  return typeof value === 'bigint' ? String(value) : value;
}

const BOOLEANS = new Map([
  ...'true t yes y 1 wahr vrai verdadero'.split(' ').map((word) => [word, true] as const),
  ...'false f no n 0 falsch faux falso'.split(' ').map((word) => [word, false] as const),
]);

export function toBoolean(value: unknown): boolean {
  return BOOLEANS.get(toText(value).trim().toLowerCase()) ?? misfit('is not true or false');
}

/** Longer text is no number, and is not worth the patterns' time. */
const MAX_NUMBER_LENGTH = 400;
const PLAIN_NUMBER = /^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const DECIMAL_COMMA = /^-?\d+,\d+(?:e[+-]?\d+)?$/i;
/** In threes, or in India's twos and a three. */
const GROUPED = /^(-?[1-9]\d{0,2}([,.\s'’])(?:(?:\d{3}\2)*|(?:\d{2}\2)+)\d{3})(?:(?!\2)[.,](\d+))?$/;
const FULL_WIDTH = /[！-～]/g;
const ACCOUNTING_NEGATIVE = /^\((.+)\)$|^(.+)-$/;
const CURRENCY_SIGN = /^(-?)\p{Sc}\s?|\s?\p{Sc}$/u;

/** The number as JavaScript writes one, with every digit. */
function plainNumber(value: unknown): string {
  const given = toText(value);
  if (given.length > MAX_NUMBER_LENGTH) misfit('is not a number');
  if (PLAIN_NUMBER.test(given)) return given;
  const text = given
    .trim()
    .replace(FULL_WIDTH, (character) => character.normalize('NFKC'))
    .replace(/^\+/, '')
    .replace('−', '-')
    .replace(ACCOUNTING_NEGATIVE, '-$1$2')
    .replace(CURRENCY_SIGN, '$1');
  if (PLAIN_NUMBER.test(text)) return text;
  const grouped = GROUPED.exec(text);
  if (DECIMAL_COMMA.test(text)) return grouped ? ambiguous(text) : text.replace(',', '.');
  if (!grouped) misfit(text.endsWith('%') ? 'is a percentage; write it without the % sign' : 'is not a number');
  const [, whole, separator, fraction] = grouped;
  return whole.replaceAll(separator, '') + (fraction ? `.${fraction}` : '');
}

function ambiguous(text: string): never {
  return misfit(`could mean ${text.replace(/[,.]/, '')} or ${Number(text.replace(',', '.'))}`);
}

/** JSON has no such numbers, so they are kept as Azure spells them. */
const SPECIAL_DOUBLES = new Map(
  Object.entries({ nan: 'NaN', inf: 'INF', infinity: 'INF', '-inf': '-INF', '-infinity': '-INF' }),
);

export function toDouble(value: unknown): number | string {
  if (Number.isFinite(value)) return value as number;
  const special = SPECIAL_DOUBLES.get(toText(value).trim().toLowerCase());
  if (special) return special;
  const number = Number(plainNumber(value));
  return Number.isFinite(number) ? number : misfit('is too large');
}

/** Beyond ±2^53, where a number would lose digits, it gives the digits as text. */
export function toInteger(value: unknown, bits: 32 | 64): number | string {
  const whole = Number.isSafeInteger(value) ? (value as number) : wholeNumber(value);
  const limit = 2 ** (bits - 1);
  if (whole < -limit || whole >= limit) misfit(`is outside the range ${-BigInt(limit)} to ${BigInt(limit) - 1n}`);
  return Number.isSafeInteger(Number(whole)) ? Number(whole) : String(whole);
}

function wholeNumber(value: unknown): number | bigint {
  const text = plainNumber(value);
  if (/^-?[1-9]\d{0,2}\.\d{3}$/.test(text) && typeof value === 'string') ambiguous(text);
  const digits = /^(-?\d+)(?:\.0*)?$/.exec(text)?.[1];
  if (digits && typeof value !== 'number') return digits.length < 16 ? Number(digits) : BigInt(digits);
  const number = Number(text);
  if (!Number.isInteger(number) || !(digits || /e/i.test(text))) misfit('is not a whole number');
  return Number.isSafeInteger(number) ? number : misfit('may have lost digits; give all of them, as text');
}
