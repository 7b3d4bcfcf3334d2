import type { JobReport, Problem } from '../definitions/job.js';
import { count, duration, plain, shortPath, styled } from './terminal.js';

const COUNTED = ['added', 'modified', 'deleted', 'unchanged', 'skipped', 'failed'] as const;

/** A job's problems, up to `limit` of each kind, and then its counts. */
export function describeJob(job: JobReport, limit: number): string[] {
  const listed = (label: 'warning' | 'error', problems: readonly Problem[]): string[] => {
    const prefix = styled(label === 'error' ? 'red' : 'yellow', `${label}:`);
    const lines = problems
      .slice(0, limit)
      .map(({ id, message }) => `${prefix} ${id === job.index ? '' : `${shortPath(id)}: `}${plain(message)}`);
    if (problems.length > limit)
      lines.push(`${count(problems.length - limit, `more ${label}`)}: gristmill jobs ${job.id}`);
    return lines;
  };
  const counts = COUNTED.filter((name) => job[name] > 0).map((name) => `${job[name]} ${name}`);
  const written = job.chunks > 0 ? `; ${count(job.chunks, 'chunk')} written` : '';
  const summary = `${counts.join(', ') || 'Nothing changed'}${written} in ${duration(job.seconds)}.`;
  const ending = job.status === 'interrupted' ? ' Interrupted: the same command carries on from here.' : '';
  return [...listed('warning', job.warnings), ...listed('error', job.errors), summary + ending];
}
