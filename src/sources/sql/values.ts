// Columns' values as JSON, with nothing rounded and nothing that depends on the machine's time zone.
import { parseJson } from '../../crack/parsing/json/value.js';
import type { Reading } from './database.js';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(\.\d+)?)?(?:Z|\+00(?::00)?)?$/;

/** A number, or its digits if a number would round it. */
export function integerOf(value: unknown): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export function plainOf(value: unknown): unknown {
  if (typeof value === 'bigint') return integerOf(value);
  if (Buffer.isBuffer(value)) return value.toString('base64');
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  return String(value).replace('Infinity', 'INF');
}

/** From text in UTC, or without a zone. Anything else is left as it is. */
export function timeOf(value: unknown): unknown {
  const [, day, time = '00:00:00', fraction = ''] = (typeof value === 'string' && TIME.exec(value)) || [];
  if (day === undefined) return plainOf(value);
  // MySQL's way to say that there is no date.
  if (day.includes('-00')) return null;
  return `${day}T${time}${fraction.replace(/\.?0*$/, '')}Z`;
}

/** What is not JSON, or is nested too deeply, stays as it is: one such value must not stop the table. */
export function jsonOf(value: unknown): unknown {
  try {
    return parseJson(String(value), 1);
  } catch {
    return plainOf(value);
  }
}

/** 0 and 1, in a type that can hold more. */
export function flagOf(value: unknown): unknown {
  const plain = plainOf(value);
  return plain === 0 || plain === 1 ? plain === 1 : plain;
}

export const PLAIN: Reading = { toJson: plainOf };
export const INTEGER: Reading = { toJson: integerOf };
export const JSON_TEXT: Reading = { toJson: jsonOf };
export const TIME_TEXT: Reading = { toJson: timeOf, markKind: 'time' };
export const GEOMETRY: Reading = { select: (expression) => `ST_AsGeoJSON(${expression})`, toJson: jsonOf };

export function pointOf(coordinates: readonly number[]): object {
  return { type: 'Point', coordinates };
}
