import type { Command } from 'commander';
import type { JobReport } from '../../definitions/job.js';
import { addCommand, type CommonOptions, positiveNumber, print, withGristmill } from '../command.js';
import { describeJob, describeSkills } from '../job-text.js';
import { duration, table } from '../terminal.js';

export function addJobs(program: Command): void {
  addCommand(program, 'jobs', 'list past runs, or show one with all its errors and warnings', 'all')
    .argument('[id]', 'the job to show', positiveNumber)
    .action((id: number | undefined, options: CommonOptions) =>
      withGristmill(options, async (mill) => {
        const result = await mill.jobs({ id, index: options.index });
        print(options, result, ({ jobs }) => (id === undefined ? describeHistory(jobs) : describeWhole(jobs[0])));
      }),
    );
}

function startOf(job: JobReport): string {
  // This locale writes local time as 2025-03-09 14:05:00.
  return new Date(job.startedAt).toLocaleString('sv');
}

function describeHistory(jobs: readonly JobReport[]): string[] {
  if (jobs.length === 0) return ['No jobs yet.'];
  const columns = ['id', 'index', 'status', 'added', 'modified', 'deleted', 'unchanged', 'skipped', 'failed'] as const;
  const rows = jobs.map((job) => [...columns.map((column) => job[column]), startOf(job), duration(job.seconds)]);
  const [latest] = jobs;
  const errors =
    latest.errors.length > 0 ? ['', `Job ${latest.id}:`, ...describeJob({ ...latest, warnings: [] }, 10)] : [];
  return [...table([[...columns, 'started', 'took'], ...rows]), ...errors];
}

function describeWhole(job: JobReport): string[] {
  return [
    `Job ${job.id}${job.indexer ? ` of indexer "${job.indexer}"` : ''} on index "${job.index}", started ${startOf(job)}: ${job.status}`,
    ...describeJob(job, Number.POSITIVE_INFINITY),
    ...describeSkills(job),
  ];
}
