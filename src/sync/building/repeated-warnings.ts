import type { JobProblem } from '../../store/jobs.js';
import { warningAbout } from '../job.js';

const DOCUMENTS_NAMED = 20;
const MESSAGES_TRACKED = 10_000;

/** Keeps a warning that every row of a large file gets from filling the job's record. */
export class RepeatedWarnings {
  private readonly counts = new Map<string, number>();

  /** The warnings about one document that are worth recording. */
  about(subject: string, own: readonly string[] = [], fromSkills: readonly string[]): JobProblem[] {
    if (own.length + fromSkills.length === 0) return [];
    const isNamed = (message: string): boolean => {
      const count = (this.counts.get(message) ?? 0) + 1;
      if (count > 1 || this.counts.size < MESSAGES_TRACKED) this.counts.set(message, count);
      return count <= DOCUMENTS_NAMED;
    };
    return [...new Set([...own, ...fromSkills])].filter(isNamed).map((message) => warningAbout(subject, message));
  }

  /** One for each message of which some were not recorded. */
  rest(subject: string): JobProblem[] {
    return [...this.counts]
      .filter(([, count]) => count > DOCUMENTS_NAMED)
      .map(([message, count]) => warningAbout(subject, `${message} (in ${count - DOCUMENTS_NAMED} more documents)`));
  }
}
