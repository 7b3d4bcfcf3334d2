// Cached skill results, shared by all pipelines. A result that may have no user is marked as sweepable by the
// pipeline that saved or let go of it, so that a sweep costs no more than the job did, and spares others' work.
import type { Sql } from './store.js';

export function readResults(sql: Sql, keys: readonly string[]): Promise<{ key: string; value: Uint8Array }[]> {
  return sql.all('SELECT key, value FROM results WHERE key IN (?*)', keys);
}

export async function saveResults(sql: Sql, pipeline: string, results: [string, Uint8Array][]): Promise<void> {
  await sql.runEach('INSERT INTO results (key, value) VALUES (?, ?) ON CONFLICT DO NOTHING', results);
  await sql.runEach(
    'INSERT INTO sweepable_results (pipeline, key) VALUES (?, ?) ON CONFLICT DO NOTHING',
    results.map(([key]) => [pipeline, key]),
  );
}

export function addUses(sql: Sql, uses: readonly [item: number, key: string][]): Promise<void> {
  return sql.runEach('INSERT INTO result_uses (item, key) VALUES (?, ?) ON CONFLICT DO NOTHING', uses);
}

export async function dropUses(sql: Sql, pipeline: string, items: readonly number[]): Promise<void> {
  await sql.run(
    `INSERT INTO sweepable_results (pipeline, key) SELECT ?, key FROM result_uses WHERE item IN (?*)
     ON CONFLICT DO NOTHING`,
    pipeline,
    items,
  );
  await sql.run('DELETE FROM result_uses WHERE item IN (?*)', items);
}

export async function sweepResults(sql: Sql, pipeline: string): Promise<void> {
  await sql.run(
    `DELETE FROM results WHERE key IN (SELECT key FROM sweepable_results WHERE pipeline = ?)
     AND NOT EXISTS (SELECT 1 FROM result_uses WHERE result_uses.key = results.key)`,
    pipeline,
  );
  await sql.run('DELETE FROM sweepable_results WHERE pipeline = ?', pipeline);
}
