import { GristmillError } from '../definitions/errors.js';
import type { JobReport, JobStatus, JobSummary, Problem } from '../definitions/job.js';
import type { Sql } from './store.js';

const JOBS_KEPT = 100;

export interface JobProblem extends Problem {
  severity: 'error' | 'warning';
}

export type JobTarget = Pick<JobReport, 'index' | 'indexer'>;

const INDEXER_PREFIX = 'indexer.';

/** The name under which the ledger, the jobs and the lock are kept. No index has a dot in its name. */
export function pipelineOf({ index, indexer }: JobTarget): string {
  return indexer === undefined ? index : pipelineOfIndexer(indexer);
}

export function pipelineOfIndexer(indexer: string): string {
  return INDEXER_PREFIX + indexer;
}

export function indexerOf(pipeline: string): string | undefined {
  return pipeline.startsWith(INDEXER_PREFIX) ? pipeline.slice(INDEXER_PREFIX.length) : undefined;
}

/** An index is filled by `ingest` or by indexers, never both. Names the other kind, if that has documents in it. */
export async function findOtherWriter(sql: Sql, { index, indexer }: JobTarget): Promise<string | undefined> {
  const [owner] = await sql.all<{ pipeline: string }>(
    `SELECT pipeline FROM items WHERE id = (SELECT item FROM entries
       WHERE generation = (SELECT id FROM generations WHERE index_name = ? AND state = 'active') LIMIT 1)`,
    index,
  );
  const other = owner && indexerOf(owner.pipeline);
  if (!owner || (other === undefined) === (indexer === undefined)) return undefined;
  return other === undefined ? 'gristmill ingest' : `indexer "${other}"`;
}

/** The new job's id is its token: any other running job of the pipeline can commit no more. */
export async function startJob(sql: Sql, target: JobTarget, summary: JobSummary): Promise<number> {
  const pipeline = pipelineOf(target);
  await sql.run("UPDATE jobs SET status = 'interrupted' WHERE pipeline = ? AND status = 'running'", pipeline);
  const dropped = await sql.all<{ id: number }>(
    `DELETE FROM jobs WHERE pipeline = ?
     AND id <= (SELECT id FROM jobs WHERE pipeline = ? ORDER BY id DESC LIMIT 1 OFFSET ${JOBS_KEPT - 1}) RETURNING id`,
    pipeline,
    pipeline,
  );
  await sql.run(
    'DELETE FROM job_problems WHERE job IN (?*)',
    dropped.map((job) => job.id),
  );
  const [{ id }] = await sql.all<{ id: number }>(
    "INSERT INTO jobs (pipeline, index_name, status, started_at, summary) VALUES (?, ?, 'running', ?, ?) RETURNING id",
    pipeline,
    target.index,
    new Date().toISOString(),
    JSON.stringify(summary),
  );
  return id;
}

/** A job as one transaction leaves it, with the problems that are new. */
export interface JobRecord {
  id: number;
  status: JobStatus;
  summary: JobSummary;
  problems: JobProblem[];
}

/** Throws if the job is no longer running, which undoes the transaction. */
export async function updateJob(sql: Sql, { id, status, summary, problems }: JobRecord): Promise<void> {
  const statement = "UPDATE jobs SET status = ?, summary = ? WHERE id = ? AND status = 'running'";
  if ((await sql.run(statement, status, JSON.stringify(summary), id)) !== 1) {
    throw new GristmillError('superseded', `Another run took over from job ${id}`);
  }
  await addProblems(sql, id, problems);
}

export function addProblems(sql: Sql, job: number, problems: readonly JobProblem[]): Promise<void> {
  return sql.runEach(
    'INSERT INTO job_problems (job, severity, subject, message) VALUES (?, ?, ?, ?)',
    problems.map(({ severity, id, message }) => [job, severity, id, message]),
  );
}

/** Newest first. */
export async function readJobs(sql: Sql, only: { id?: number; index?: string }): Promise<JobReport[]> {
  const rows = await sql.all<
    Pick<JobReport, 'id' | 'index' | 'status' | 'startedAt'> & { summary: string; pipeline: string }
  >(
    `SELECT id, pipeline, index_name AS "index", status, started_at AS "startedAt", summary FROM jobs
     WHERE id = coalesce(?, id) AND index_name = coalesce(?, index_name) ORDER BY id DESC`,
    only.id ?? null,
    only.index ?? null,
  );
  const reports: JobReport[] = [];
  for (const { summary, pipeline, ...job } of rows) {
    const problems = (severity: JobProblem['severity']): Promise<Problem[]> =>
      sql.all(
        'SELECT subject AS id, message FROM job_problems WHERE job = ? AND severity = ? ORDER BY job_problems.id',
        job.id,
        severity,
      );
    reports.push({
      ...job,
      ...(indexerOf(pipeline) && { indexer: indexerOf(pipeline) }),
      ...JSON.parse(summary),
      errors: await problems('error'),
      warnings: await problems('warning'),
    });
  }
  return reports;
}
