import type { Sql } from './store.js';

/** A path that was ingested, with the globs that it was last ingested with. */
export interface SourceRow {
  path: string;
  include: string[];
  exclude: string[];
  /** A source around it was given its globs later, and those apply in place of its own. */
  inherits?: boolean;
  /** The absolute path that the user named, where a link made it differ. */
  namedAs?: string;
}

export async function listSources(sql: Sql, pipeline: string): Promise<SourceRow[]> {
  const rows = await sql.all<{ path: string; selection: string }>(
    'SELECT path, selection FROM sources WHERE pipeline = ? ORDER BY path',
    pipeline,
  );
  return rows.map(({ path, selection }) => ({ path, ...JSON.parse(selection) }));
}

export function saveSources(sql: Sql, pipeline: string, sources: readonly SourceRow[]): Promise<void> {
  return sql.runEach(
    `INSERT INTO sources (pipeline, path, selection) VALUES (?, ?, ?)
     ON CONFLICT (pipeline, path) DO UPDATE SET selection = excluded.selection`,
    sources.map(({ path, ...selection }) => [pipeline, path, JSON.stringify(selection)]),
  );
}

export async function deleteSources(sql: Sql, pipeline: string, paths: readonly string[]): Promise<void> {
  await sql.run('DELETE FROM sources WHERE pipeline = ? AND path IN (?*)', pipeline, paths);
}

/** The pipelines that were last run from a folder of definitions. */
export async function listPipelinesAt(sql: Sql, path: string): Promise<string[]> {
  const rows = await sql.all<{ pipeline: string }>('SELECT pipeline FROM sources WHERE path = ?', path);
  return rows.map(({ pipeline }) => pipeline);
}

/** An indexer has one row, for its folder of definitions. */
export async function setDefinitionsFolder(sql: Sql, pipeline: string, path: string | undefined): Promise<void> {
  await sql.run('DELETE FROM sources WHERE pipeline = ?', pipeline);
  if (path) await saveSources(sql, pipeline, [{ path, include: [], exclude: [] }]);
}
