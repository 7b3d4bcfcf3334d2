import type { JobReport, Problem } from '../definitions/job.js';
import { count, duration, plain, shortPath, styled, table } from './terminal.js';

const COUNTED = ['added', 'modified', 'deleted', 'unchanged', 'skipped', 'failed'] as const;

/** Up to `limit` lines of each kind. */
export function describeProblems(job: JobReport, limit: number): string[] {
  const listed = (label: 'warning' | 'error', problems: readonly Problem[]): string[] => {
    const prefix = styled(label === 'error' ? 'red' : 'yellow', `${label}:`);
    const groups = groupsOf(problems, limit);
    const lines = groups.slice(0, limit).map(([{ id, message }, ...others]) => {
      const subject = shortPath(id) + (others.length > 0 ? ` and ${others.length} more` : '');
      return `${prefix} ${id === (job.indexer ?? job.index) ? '' : `${subject}: `}${plain(message)}`;
    });
    const more = groups.slice(limit).flat().length;
    if (more > 0)
      lines.push(`${count(more, `more ${label}`)}: ${job.id ? `gristmill jobs ${job.id}` : '--json lists them'}`);
    return lines;
  };
  return [...listed('warning', job.warnings), ...listed('error', job.errors)];
}

/** A job's problems, and then its counts. */
export function describeJob(job: JobReport, limit: number): string[] {
  const counts = COUNTED.filter((name) => job[name] > 0).map((name) => `${job[name]} ${name}`);
  const written = job.chunks > 0 ? `; ${count(job.chunks, 'chunk')} written` : '';
  const summary = `${counts.join(', ') || 'Nothing changed'}${written} in ${duration(job.seconds)}.`;
  const ending = job.status === 'interrupted' ? ' Interrupted: the same command carries on from here.' : '';
  return [...describeProblems(job, limit), summary + ending, ...describeRemarks(job)];
}

export function describeRemarks(job: JobReport): string[] {
  return [
    job.orphans > 0 &&
      `Gone from the source, and kept for want of a deletion policy: ${count(job.orphans, 'document')}.`,
    job.stale > 0 && `Built with older definitions, and left until a reset: ${count(job.stale, 'document')}.`,
  ].filter((remark) => remark !== false);
}

/** Where they do not all fit, those with the same message share a line. */
function groupsOf(problems: readonly Problem[], limit: number): Problem[][] {
  if (problems.length <= limit) return problems.map((problem) => [problem]);
  const groups = new Map<string, Problem[]>();
  for (const problem of problems) groups.get(problem.message)?.push(problem) ?? groups.set(problem.message, [problem]);
  return [...groups.values()];
}

export function describeSkills({ skills }: Pick<JobReport, 'skills'>): string[] {
  const rows = Object.entries(skills).map(([name, { ran, cached, seconds }]) => [
    plain(name),
    ran,
    cached,
    duration(seconds),
  ]);
  return rows.length > 0 ? ['', ...table([['skill', 'ran', 'cached', 'took'], ...rows])] : [];
}
