// What a node becomes as a row or as a JSON blob.
import { EACH } from '../../../enrich/path.js';
import { isRecord, type Warn } from '../../../enrich/tree.js';
import type { Projection } from '../layout.js';
import { ColumnNames, KEY_COLUMNS } from '../names.js';
import { sliceOut } from './slices.js';

/** A row's content is the JSON of these. A column without a value is left out. */
export type Cells = [column: string, value: string | number | boolean][];

/** Generated keys by the name of their column or property. */
export type Keys = [name: string, key: string | string[] | undefined][];

export function rowOf(projection: Projection, value: unknown, keys: Keys, warn: Warn): string {
  const names = new ColumnNames([...KEY_COLUMNS, ...keys.map(([name]) => name)]);
  const cells: Cells = [];
  const add = (column: string, member: unknown): void => {
    if (member === undefined || member === null) return;
    const isPlain = typeof member === 'string' || typeof member === 'boolean' || Number.isFinite(member);
    const text = (): string => (typeof member === 'object' ? jsonOf(member) : String(member));
    cells.push([column, isPlain ? (member as Cells[number][1]) : text()]);
  };
  for (const [name, key] of keys) add(name, key);
  for (const [wanted, member] of membersOf(projection, projection.slices.reduce(sliceOut, value))) {
    const name = names.take(wanted.replaceAll('\0', '_') || '_');
    if (name !== wanted && member !== undefined) {
      warn(`in table "${projection.name}", the name "${wanted}" is taken, so that column is "${name}"`);
    }
    add(name, member);
  }
  return JSON.stringify(cells);
}

export function objectOf(projection: Projection, value: unknown, keys: Keys, warn: Warn): string {
  if (keys.length === 0) return jsonOf(value);
  const members = membersOf(projection, value);
  const names = new ColumnNames([...keys, ...members].map(([name]) => name));
  for (const member of members) {
    const [wanted] = member;
    if (!keys.some(([name]) => name === wanted)) continue;
    member[0] = names.take(wanted);
    warn(`container "${projection.name}" has a generated key "${wanted}", so that member is in "${member[0]}"`);
  }
  return jsonOf(Object.fromEntries([...keys, ...members]));
}

/** A value that is no object is named after its node, or after the list that it is an element of. */
function membersOf({ path }: Projection, value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [[path.findLast((step) => step !== EACH) ?? 'value', value]];
}

function jsonOf(value: unknown): string {
  return JSON.stringify(value, (_name, member) => (member instanceof Float32Array ? [...member] : member));
}
