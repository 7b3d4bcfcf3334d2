// What a driver provides. Everything else about tables is written once, above it.
import type { IdentitySettings } from '../azure/identity.js';

export type Row = readonly unknown[];
export type Parameter = string | number;

/** How a type of column reaches JSON. */
export interface Reading {
  /** SQL for the value of an expression of this type, where the driver would lose some of it. */
  select?(expression: string): string;
  /** Never called for null. */
  toJson(value: unknown): unknown;
  /** How it serves as a high-water mark. Default: as a counter. */
  markKind?: 'time' | 'rowversion';
}

export interface Column extends Reading {
  name: string;
  type: string;
  isKey: boolean;
}

export interface Table {
  /** Quoted. */
  name: string;
  columns: Column[];
}

export interface Database {
  /** It holds no secret. */
  readonly address: string;
  quote(identifier: string): string;
  /** Stands for a statement's one parameter. */
  readonly placeholder: string;
  /** `names` end with that of the table or view. */
  findTable(names: readonly string[]): Promise<Table | undefined>;
  /** Holds few rows at a time. One statement runs at a time. */
  rows(sql: string, parameter?: Parameter): AsyncIterable<Row>;
  /** Also in the middle of a statement. */
  close(): Promise<void>;
}

export interface ConnectSettings extends IdentitySettings {
  baseFolder: string;
  timeoutMs: number;
}

export type Connect = (connectionString: string, settings: ConnectSettings) => Promise<Database>;

export async function allRows(rows: AsyncIterable<Row>): Promise<Row[]> {
  const all: Row[] = [];
  for await (const row of rows) all.push(row);
  return all;
}

export function selectionOf({ select }: Reading, expression: string): string {
  return select ? select(expression) : expression;
}

/** Roughly, in bytes. */
export function sizeOf(row: Row): number {
  let size = 0;
  for (const value of row) size += typeof value === 'string' || value instanceof Uint8Array ? value.length : 8;
  return size;
}
