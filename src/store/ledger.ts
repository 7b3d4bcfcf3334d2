import { sep } from 'node:path';
import type { Sql } from './store.js';

/** What a pipeline last did with one item of a source. */
export interface LedgerRow {
  id: number;
  name: string;
  /** `pending`: no version has been built yet. */
  state: 'indexed' | 'skipped' | 'pending';
  /** The source's cheap sign of change. Empty after a failure, so that the next run tries again. */
  fingerprint: string;
  /** The digest of the bytes, of the definitions, and the generation, that the current version was built with. */
  content: string;
  definition: string;
  generation: number;
  skipReason: string | null;
  /** Why the latest attempt failed. */
  error: string | null;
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

export function readFolder(sql: Sql, pipeline: string, folder: string): Promise<LedgerRow[]> {
  return sql.all(
    `SELECT id, name, state, fingerprint, content, definition, generation, skip_reason AS "skipReason", error
     FROM items WHERE pipeline = ? AND folder = ?`,
    pipeline,
    folder,
  );
}

/** The folders at or below `root` that hold items. */
export async function listFolders(sql: Sql, pipeline: string, root: string): Promise<string[]> {
  const [, from, to] = within(root);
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
    `INSERT INTO items (pipeline, folder, name, id, state, fingerprint, content, definition, generation, skip_reason, error)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (pipeline, folder, name) DO UPDATE SET state = excluded.state, fingerprint = excluded.fingerprint,
       content = excluded.content, definition = excluded.definition, generation = excluded.generation,
       skip_reason = excluded.skip_reason, error = excluded.error`,
    rows.map(([folder, row]) => [
      pipeline,
      folder,
      row.name,
      row.id,
      row.state,
      row.fingerprint,
      row.content,
      row.definition,
      row.generation,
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
    `SELECT count(*) FILTER (WHERE state = 'indexed') AS documents, count(*) FILTER (WHERE state = 'skipped') AS skipped,
       count(error) AS failed
     FROM items WHERE pipeline = ? ${path ? `AND (${WITHIN} OR folder || ? || name = ?)` : ''}`,
    pipeline,
    ...(path ? [...within(path), sep, path] : []),
  );
  return counts;
}

/** Documents whose current version is in some other generation. */
export async function countMissingFrom(sql: Sql, pipeline: string, generation: number): Promise<number> {
  const [{ missing }] = await sql.all<{ missing: number }>(
    "SELECT count(*) AS missing FROM items WHERE pipeline = ? AND state = 'indexed' AND generation <> ?",
    pipeline,
    generation,
  );
  return missing;
}

export function listIndexed(sql: Sql, pipeline: string): Promise<{ folder: string; name: string }[]> {
  return sql.all("SELECT folder, name FROM items WHERE pipeline = ? AND state = 'indexed'", pipeline);
}
