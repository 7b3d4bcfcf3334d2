import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { JobReport } from '../definitions/job.js';
import type { ReadingOptions } from '../sync/ingest/options.js';
import { type CommonOptions, positiveNumber, print, stopSignal } from './command.js';
import { describeJob } from './job-text.js';
import { ProgressLine } from './progress-line.js';

export const PROBLEMS_SHOWN = 10;

export interface ReadingFlags extends CommonOptions {
  maxFileSize?: number;
  parseTimeout?: number;
}

export function addReadingOptions(command: Command): Command {
  return command
    .option('--max-file-size <MB>', 'larger files fail (default: 256)', positiveNumber)
    .option('--parse-timeout <seconds>', 'how long a parser may stall on one file (default: 120)', positiveNumber);
}

/** The terminal of a command that reads documents: progress, notices, Ctrl-C and the report. */
export class JobTerminal {
  readonly readingOptions: ReadingOptions;
  private readonly line = new ProgressLine();
  private readonly said = new Set<string>();

  constructor(private readonly flags: ReadingFlags) {
    // V8 would otherwise let garbage grow to four times what is live.
    setFlagsFromString('--heap-growing-percent=50');
    this.readingOptions = {
      maxFileMegabytes: flags.maxFileSize,
      parseTimeoutSeconds: flags.parseTimeout,
      signal: stopSignal(() => this.say('Stopping. Finished work is kept.')),
      onProgress: this.line.showProgress,
      onDownload: this.line.showDownload,
      onNotice: (message) => this.say(message),
    };
  }

  say(message: string): void {
    this.said.add(message);
    this.line.say(message);
  }

  print<Result>(result: Result, describe: (result: Result) => string[]): void {
    this.line.clear();
    print(this.flags, result, describe);
  }

  /** Leaves out the warnings that were said on the way. */
  describe(report: JobReport): string[] {
    const warnings = report.warnings.filter(({ message }) => !this.said.has(message));
    return describeJob({ ...report, warnings }, PROBLEMS_SHOWN);
  }

  show(report: JobReport): void {
    this.print(report, () => this.describe(report));
  }

  finish<Report extends JobReport>(
    report: Report,
    describe: (report: Report) => string[] = (one) => this.describe(one),
  ): void {
    this.print(report, describe);
    if (report.status !== 'succeeded') process.exitCode = 1;
  }
}
