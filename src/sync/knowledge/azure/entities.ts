// Rows within the limits of Azure Tables.
import type { TableEntity } from '@azure/data-tables';
import type { Parcel, Remarks } from '../destination.js';
import { ColumnNames, KEY_COLUMNS } from '../names.js';
import type { Cells } from '../shaping/content.js';

const MAX_PROPERTIES = 252;
const MAX_ENTITY_BYTES = 2 ** 20;
/** Where Azure AI Search cuts a string, a little under the 64 KB that a property holds. */
const MAX_STRING_LENGTH = 32_000;
/** Leaves room, within 255, for the number that tells two names apart. */
const MAX_NAME_LENGTH = 250;
/** The client takes `etag` for its own. */
const RESERVED = [...KEY_COLUMNS, 'Timestamp', 'etag', '__proto__'];

/** Undefined if the row is refused. */
export function entityOf(table: string, parcel: Parcel, remarks: Remarks): TableEntity | undefined {
  const cells: Cells = JSON.parse(parcel.content);
  const entity: TableEntity = { partitionKey: parcel.folder, rowKey: parcel.name };
  const isFit = (name: string): boolean =>
    identifierOf(name) === name && !RESERVED.some((one) => one.toLowerCase() === name.toLowerCase());
  const names = new ColumnNames([...RESERVED, ...cells.map(([name]) => name).filter(isFit)]);
  let bytes = 4 + 2 * (parcel.folder.length + parcel.name.length);
  for (const [wanted, value] of cells) {
    const name = isFit(wanted) ? wanted : names.take(identifierOf(wanted));
    if (name !== wanted) remarks.warn(parcel, `Azure Tables allows no column "${wanted}", so "${table}" has "${name}"`);
    if (typeof value === 'string' && value.length > MAX_STRING_LENGTH) {
      remarks.warn(parcel, `"${name}" of table "${table}" was cut at ${MAX_STRING_LENGTH} characters, as in Azure`);
    }
    entity[name] = propertyOf(value);
    bytes += 8 + 2 * name.length + (typeof value === 'string' ? 4 + 2 * Math.min(value.length, MAX_STRING_LENGTH) : 8);
  }
  if (cells.length <= MAX_PROPERTIES && bytes <= MAX_ENTITY_BYTES) return entity;
  const excess = cells.length > MAX_PROPERTIES ? `${MAX_PROPERTIES} columns` : '1 MB';
  remarks.refuse(parcel, `a row of table "${table}" has more than the ${excess} that Azure Tables allows`);
  return undefined;
}

function identifierOf(name: string): string {
  return name
    .replace(/[^\p{L}\p{Nd}_]/gu, '_')
    .replace(/^(?=\p{Nd})/u, '_')
    .slice(0, MAX_NAME_LENGTH);
}

function propertyOf(value: Cells[number][1]): unknown {
  if (typeof value === 'string') {
    return value.length > MAX_STRING_LENGTH ? value.slice(0, MAX_STRING_LENGTH).replace(/\p{Cs}$/u, '') : value;
  }
  // The service takes a bare whole number for an Int32.
  if (typeof value === 'boolean' || value === (value | 0)) return value;
  return Number.isSafeInteger(value) ? { type: 'Int64', value: String(value) } : { type: 'Double', value };
}
