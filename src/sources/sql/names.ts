import { GristmillError } from '../../definitions/errors.js';
import type { Column, Table } from './database.js';

const PART = /\s*(?:\[((?:[^\]]|\]\])+)\]|"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|([^.["`]+))\s*(?:\.(?!$)|$)/gy;

/** The parts of `schema.table`, each bare or quoted in the way of any database. */
export function splitName(name: string): string[] {
  const parts = [...name.matchAll(PART)];
  if (parts.length === 0 || parts.map(([text]) => text).join('') !== name)
    throw new GristmillError('invalid', `"${name}" is not the name of a table or view`);
  return parts.map(
    ([, bracketed, quoted, ticked, bare]) =>
      bracketed?.replaceAll(']]', ']') ?? quoted?.replaceAll('""', '"') ?? ticked?.replaceAll('``', '`') ?? bare.trim(),
  );
}

export function quoting(open: string, close: string = open): (identifier: string) => string {
  return (identifier) => open + identifier.replaceAll(close, close + close) + close;
}

/** `setting` is where the definition names it. */
export function findColumn({ name: table, columns }: Table, name: string, setting: string): Column {
  const column =
    columns.find((one) => one.name === name) ?? columns.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (column) return column;
  const known = columns.map((one) => one.name).join(', ');
  throw new GristmillError('invalid', `${setting} "${name}" is not a column of ${table}, which has: ${known}`);
}
