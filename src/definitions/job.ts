export type JobStatus = 'running' | 'succeeded' | 'failed' | 'interrupted';

/** `id` is the document's path, or whatever else the problem is about. */
export interface Problem {
  id: string;
  message: string;
}

export interface SkillTally {
  /** Records that the skill worked on. */
  ran: number;
  /** Records answered from the cache. */
  cached: number;
  /** Time during which at least one call was under way. */
  seconds: number;
  /** In a plan: the counts depend on results that only a run would give. */
  estimated?: boolean;
}

/** Counts of documents, but for `chunks`: the entries that the job wrote. */
export interface JobCounts {
  added: number;
  modified: number;
  deleted: number;
  unchanged: number;
  skipped: number;
  failed: number;
  chunks: number;
  /** Gone from the source, and kept in the index for want of a deletion policy. */
  orphans: number;
  /** Unchanged, and built with definitions that have changed since. They wait for a reset. */
  stale: number;
}

export interface JobSummary extends JobCounts {
  seconds: number;
  skills: Record<string, SkillTally>;
}

export interface JobReport extends JobSummary {
  id: number;
  index: string;
  /** Absent for `ingest` and `remove`. */
  indexer?: string;
  status: JobStatus;
  startedAt: string;
  errors: Problem[];
  warnings: Problem[];
}

export interface Progress {
  /** Documents that need OCR are put off to a phase of their own. */
  phase: 'indexing' | 'ocr';
  done: number;
  total: number;
  /** An estimate of the phase's work that is done, from 0 to 1. */
  fraction: number;
  secondsLeft: number | undefined;
}
