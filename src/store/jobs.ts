import type { JobReport, JobStatus, JobSummary, Problem } from '../definitions/job.js';
import type { Sql } from './store.js';

const JOBS_KEPT = 100;

export interface JobProblem extends Problem {
  severity: 'error' | 'warning';
}

/** The new job's id is its token: any other running job of the pipeline can commit no more. */
export async function startJob(sql: Sql, pipeline: string, summary: JobSummary): Promise<number> {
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
    "INSERT INTO jobs (pipeline, status, started_at, summary) VALUES (?, 'running', ?, ?) RETURNING id",
    pipeline,
    new Date().toISOString(),
    JSON.stringify(summary),
  );
  return id;
}

/** False if the job is no longer running. */
export async function updateJob(sql: Sql, id: number, status: JobStatus, summary: JobSummary): Promise<boolean> {
  const statement = "UPDATE jobs SET status = ?, summary = ? WHERE id = ? AND status = 'running'";
  return (await sql.run(statement, status, JSON.stringify(summary), id)) === 1;
}

export function addProblems(sql: Sql, job: number, problems: readonly JobProblem[]): Promise<void> {
  return sql.runEach(
    'INSERT INTO job_problems (job, severity, subject, message) VALUES (?, ?, ?, ?)',
    problems.map(({ severity, id, message }) => [job, severity, id, message]),
  );
}

/** Newest first. */
export async function readJobs(sql: Sql, only: { id?: number; pipeline?: string }): Promise<JobReport[]> {
  const rows = await sql.all<Pick<JobReport, 'id' | 'index' | 'status' | 'startedAt'> & { summary: string }>(
    `SELECT id, pipeline AS "index", status, started_at AS "startedAt", summary FROM jobs
     WHERE id = coalesce(?, id) AND pipeline = coalesce(?, pipeline) ORDER BY id DESC`,
    only.id ?? null,
    only.pipeline ?? null,
  );
  const reports: JobReport[] = [];
  for (const { summary, ...job } of rows) {
    const problems = (severity: JobProblem['severity']): Promise<Problem[]> =>
      sql.all(
        'SELECT subject AS id, message FROM job_problems WHERE job = ? AND severity = ? ORDER BY job_problems.id',
        job.id,
        severity,
      );
    reports.push({
      ...job,
      ...JSON.parse(summary),
      errors: await problems('error'),
      warnings: await problems('warning'),
    });
  }
  return reports;
}
