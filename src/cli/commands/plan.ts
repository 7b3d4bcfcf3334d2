import type { Command } from 'commander';
import type { JobReport } from '../../definitions/job.js';
import { withGristmill } from '../command.js';
import { JobTerminal, PROBLEMS_SHOWN } from '../job-terminal.js';
import { describeProblems, describeRemarks } from '../job-text.js';
import { plain, styled, table } from '../terminal.js';
import { addRunCommand, type RunFlags, runOptionsOf } from './run.js';

const FUTURES = {
  added: 'to add',
  modified: 'to update',
  deleted: 'to delete',
  unchanged: 'unchanged',
  skipped: 'to skip',
  failed: 'would fail',
} as const;

export function addPlan(program: Command): void {
  addRunCommand(program, 'plan <dir>', 'count the documents and skill calls that a run would cost').action(
    (folder: string, flags: RunFlags) =>
      withGristmill(flags, async (mill) => {
        const terminal = new JobTerminal(flags);
        terminal.finish(await mill.plan(folder, await runOptionsOf(flags, terminal)), ({ jobs }) =>
          jobs.flatMap(describePlan),
        );
      }),
  );
}

function describePlan(job: JobReport): string[] {
  const names = Object.keys(FUTURES) as (keyof typeof FUTURES)[];
  const counts = names.filter((name) => job[name] > 0).map((name) => `${job[name]} ${FUTURES[name]}`);
  const skills = Object.entries(job.skills);
  const rows = skills.map(([name, { ran, cached, estimated }]) => [
    plain(name),
    `${estimated ? '~' : ''}${ran}`,
    cached,
  ]);
  return [
    styled('bold', `${job.indexer} → ${job.index}`),
    ...describeProblems(job, PROBLEMS_SHOWN),
    `Documents: ${counts.join(', ') || 'none'}.`,
    ...describeRemarks(job),
    ...(rows.length > 0 ? ['', ...table([['skill', 'to run', 'cached'], ...rows])] : []),
    ...(skills.some(([, { estimated }]) => estimated) ? ['~ depends on results that only a run would give.'] : []),
  ];
}
