import { sep } from 'node:path';
import type { Sql } from './store.js';

/** What a pipeline last did with one item of a source. */
export interface LedgerRow {
  id: number;
  name: string;
  /**
   * `pending`: no version has been built yet. `orphan`: gone from the source, and kept in the index.
   * `parent`: the item yields many documents, each with a row of its own in `folderOfParts`.
   */
  state: 'indexed' | 'skipped' | 'pending' | 'orphan' | 'parent';
  /** The source's cheap sign of change. Empty after a failure, so that the next run tries again. */
  fingerprint: string;
  /** The digests of the content and the definitions, and the generations, that the current version was built with. */
  content: string;
  definition: string;
  generations: string;
  /** The document's key. */
  key: string | null;
  /** Of a parent: `Parts`, as JSON. */
  parts: string | null;
  skipReason: string | null;
  /** Why the latest attempt failed. */
  error: string | null;
}

/** What a parent's documents came to, as of the last time it was read to its end. */
export interface Parts {
  documents: number;
  /** Those that gave nothing to index. */
  skipped: number;
  stale: number;
  /** Whether some had the same key. */
  repeats: boolean;
  /** Where a database's next read may start. */
  mark?: string;
}

export function partsOf(row: LedgerRow | undefined): Parts {
  return row?.parts ? JSON.parse(row.parts) : { documents: 0, skipped: 0, stale: 0, repeats: false };
}

/** One for each index of the pipeline, in order. */
export function generationsIn(text: string): number[] {
  return text.split(',').map(Number);
}

/** No source's folder starts with `#`. */
export function folderOfParts(parent: number): string {
  return `#${parent}`;
}

export interface LedgerCounts {
  documents: number;
  skipped: number;
  failed: number;
}

const WITHIN = '(folder = ? OR (folder >= ? AND folder < ?))';

/** The parameters of `WITHIN`: a range, so that the key is used and no character of a path is special. */
function within(root: string): string[] {
  const stem = root.endsWith(sep) ? root.slice(0, -1) : root;
  return [root, stem + sep, stem + String.fromCharCode(sep.charCodeAt(0) + 1)];
}

const ROWS_IN_FOLDER = `SELECT id, name, state, fingerprint, content, definition, generations, key, parts,
  skip_reason AS "skipReason", error FROM items WHERE pipeline = ? AND folder = ?`;

export function readFolder(sql: Sql, pipeline: string, folder: string): Promise<LedgerRow[]> {
  return sql.all(ROWS_IN_FOLDER, pipeline, folder);
}

export function readNamed(sql: Sql, pipeline: string, folder: string, names: readonly string[]): Promise<LedgerRow[]> {
  return sql.all(`${ROWS_IN_FOLDER} AND name IN (?*)`, pipeline, folder, names);
}

/** From one name up to, and not including, another. */
export function readRange(sql: Sql, pipeline: string, folder: string, from: string, to: string): Promise<LedgerRow[]> {
  return sql.all(`${ROWS_IN_FOLDER} AND name >= ? AND name < ?`, pipeline, folder, from, to);
}

/** The next rows by name. */
export function readPage(sql: Sql, pipeline: string, folder: string, after: string): Promise<LedgerRow[]> {
  return sql.all(`${ROWS_IN_FOLDER} AND name > ? ORDER BY name LIMIT 4000`, pipeline, folder, after);
}

/** The folders that hold items: all, or those at or below `root`. */
export async function listFolders(sql: Sql, pipeline: string, root: string = ''): Promise<string[]> {
  const [, from, to] = root ? within(root) : [root, '$', '\u{10ffff}'];
  const rows = await sql.all<{ folder: string }>(
    `SELECT DISTINCT folder FROM items WHERE pipeline = ? AND folder >= ? AND folder < ?
     UNION SELECT folder FROM items WHERE pipeline = ? AND folder = ?`,
    pipeline,
    from,
    to,
    pipeline,
    root,
  );
  return rows.map((row) => row.folder);
}

export function saveRows(sql: Sql, pipeline: string, rows: readonly [folder: string, row: LedgerRow][]): Promise<void> {
  return sql.runEach(
    `INSERT INTO items (pipeline, folder, name, id, state, fingerprint, content, definition, generations, key, parts,
       skip_reason, error)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (pipeline, folder, name) DO UPDATE SET state = excluded.state, fingerprint = excluded.fingerprint,
       content = excluded.content, definition = excluded.definition, generations = excluded.generations,
       key = excluded.key, parts = excluded.parts, skip_reason = excluded.skip_reason, error = excluded.error`,
    rows.map(([folder, row]) => [
      pipeline,
      folder,
      row.name,
      row.id,
      row.state,
      row.fingerprint,
      row.content,
      row.definition,
      row.generations,
      row.key,
      row.parts,
      row.skipReason,
      row.error,
    ]),
  );
}

export async function deleteRows(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.run('DELETE FROM items WHERE id IN (?*)', ids);
}

/** Of the whole pipeline, or of the file or folder at `path`. */
export async function countRows(sql: Sql, pipeline: string, path?: string): Promise<LedgerCounts> {
  const [counts] = await sql.all<LedgerCounts>(
    `SELECT count(*) FILTER (WHERE state IN ('indexed', 'orphan')) AS documents,
       count(*) FILTER (WHERE state = 'skipped') AS skipped,
       count(error) AS failed
     FROM items WHERE pipeline = ? ${path ? `AND (${WITHIN} OR folder || ? || name = ?)` : ''}`,
    pipeline,
    ...(path ? [...within(path), sep, path] : []),
  );
  return counts;
}

/** How many documents of each pipeline were built into each set of generations. */
export function countBuilt(sql: Sql): Promise<{ pipeline: string; generations: string; documents: number }[]> {
  return sql.all(
    `SELECT pipeline, generations, count(*) AS documents FROM items WHERE state IN ('indexed', 'orphan')
     GROUP BY pipeline, generations`,
  );
}

/** The ids of documents that are gone from the source and still in the index. */
export async function listOrphans(sql: Sql, pipeline: string): Promise<number[]> {
  const rows = await sql.all<{ id: number }>("SELECT id FROM items WHERE pipeline = ? AND state = 'orphan'", pipeline);
  return rows.map(({ id }) => id);
}

/** Orphans whose key now belongs to a document that the source has, be it marked as deleted. */
export async function listSuperseded(sql: Sql, pipeline: string): Promise<number[]> {
  const rows = await sql.all<{ id: number }>(
    `SELECT id FROM items WHERE pipeline = ? AND state = 'orphan' AND coalesce(key, name) IN (
       SELECT coalesce(key, name) FROM items WHERE pipeline = ? AND state IN ('indexed', 'skipped'))`,
    pipeline,
    pipeline,
  );
  return rows.map(({ id }) => id);
}

/** The documents that have entries in one generation, and were not built into another. */
export function listLeftBehind(
  sql: Sql,
  from: number,
  to: number,
): Promise<Pick<Origin, 'id' | 'pipeline' | 'state'>[]> {
  return sql.all(
    `SELECT id, pipeline, state FROM items WHERE id IN (SELECT item FROM entries WHERE generation = ?)
     AND ',' || generations || ',' NOT LIKE ?`,
    from,
    `%,${to},%`,
  );
}

/** Some of the keys that several documents of a pipeline have. */
export async function listRepeatedKeys(sql: Sql, pipeline: string): Promise<string[]> {
  const rows = await sql.all<{ key: string }>(
    `SELECT coalesce(key, name) AS key FROM items WHERE pipeline = ? AND state = 'indexed'
     GROUP BY 1 HAVING count(*) > 1 LIMIT 20`,
    pipeline,
  );
  return rows.map(({ key }) => key);
}

export interface Origin {
  id: number;
  pipeline: string;
  state: LedgerRow['state'];
  /** Of the file or table. */
  folder: string;
  name: string;
  /** Among the documents of a parent. */
  part: string | null;
}

/** Where the documents with these ledger ids came from. */
export function readOrigins(sql: Sql, ids: readonly number[]): Promise<Origin[]> {
  return sql.all(
    `SELECT item.id, item.pipeline, item.state, coalesce(parent.folder, item.folder) AS folder,
       coalesce(parent.name, item.name) AS name, CASE WHEN parent.id IS NOT NULL THEN item.name END AS part
     FROM items AS item LEFT JOIN items AS parent
       ON parent.id = CASE WHEN substr(item.folder, 1, 1) = '#' THEN CAST(substr(item.folder, 2) AS INTEGER) END
     WHERE item.id IN (?*)`,
    ids,
  );
}
