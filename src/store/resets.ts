import type { Sql } from './store.js';

/** When each skill of a pipeline was last reset. */
export async function readSkillResets(sql: Sql, pipeline: string): Promise<Record<string, number>> {
  const rows = await sql.all<{ skill: string; time: number }>(
    'SELECT skill, reset_at AS time FROM skill_resets WHERE pipeline = ?',
    pipeline,
  );
  return Object.fromEntries(rows.map(({ skill, time }) => [skill, time]));
}

export function resetSkills(sql: Sql, pipeline: string, skills: readonly string[]): Promise<void> {
  return sql.runEach(
    `INSERT INTO skill_resets (pipeline, skill, reset_at) VALUES (?, ?, ?)
     ON CONFLICT (pipeline, skill) DO UPDATE SET reset_at = excluded.reset_at`,
    skills.map((skill) => [pipeline, skill, Date.now()]),
  );
}

/** Has the next run build every document again. */
export async function resetRows(sql: Sql, pipeline: string): Promise<void> {
  await sql.run(`UPDATE items SET fingerprint = '', content = '', definition = '' WHERE pipeline = ?`, pipeline);
}

/** The documents that have one of these keys, or that wrote an entry with one. */
export function findDocuments(
  sql: Sql,
  pipeline: string,
  keys: readonly string[],
): Promise<{ id: number; key: string }[]> {
  return sql.all(
    `SELECT id, coalesce(key, name) AS key FROM items WHERE pipeline = ? AND coalesce(key, name) IN (?*)
       AND (key IS NOT NULL OR substr(folder, 1, 1) = '#')
     UNION SELECT items.id, entries.key FROM entries JOIN items ON items.id = entries.item
     WHERE pipeline = ? AND entries.key IN (?*)`,
    pipeline,
    keys,
    pipeline,
    keys,
  );
}

/** Has the next run build these documents again, without their cached results. */
export async function resetDocuments(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.run('DELETE FROM results WHERE key IN (SELECT key FROM result_uses WHERE item IN (?*))', ids);
  await requeueDocuments(sql, ids);
}

/** Has the next run build these documents again. Their parents are read in full. */
export async function requeueDocuments(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.run(
    `UPDATE items SET fingerprint = '', content = '', definition = '' WHERE id IN (?*) OR id IN (
       SELECT CAST(substr(folder, 2) AS INTEGER) FROM items WHERE id IN (?*) AND substr(folder, 1, 1) = '#')`,
    ids,
    ids,
  );
}
