import { type Column, type Database, type Parameter, type Row, selectionOf, type Table } from './database.js';

/** A table on an open connection. */
export interface OpenTable extends Table {
  database: Database;
  /** An `ORDER BY` clause on the alias `t`, or nothing. */
  order: string;
  firstRow(sql: string, parameter?: Parameter): Promise<Row>;
}

/** The rows that one run reads. Each has the table's columns, and then 1 if it stands for a deleted row. */
export interface Selection<Position> {
  sql: string;
  parameter?: Parameter;
  complete: boolean;
  /** Where the next run may start. */
  position?: Position;
}

/** Chooses what to read, from where the last run left off. */
export type Tracker<Position> = (last: Position | undefined) => Promise<Selection<Position>>;

export function selectList({ database, columns }: OpenTable, aliasOf: (column: Column) => string = () => 't'): string {
  return columns.map((column) => selectionOf(column, `${aliasOf(column)}.${database.quote(column.name)}`)).join(', ');
}

export function selectRows(table: OpenTable, condition?: string): string {
  return `SELECT ${selectList(table)} FROM ${table.name} AS t${condition ? ` WHERE ${condition}` : ''}${table.order}`;
}
