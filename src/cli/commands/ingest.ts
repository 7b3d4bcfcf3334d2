import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { JobReport } from '../../definitions/job.js';
import type { IngestOptions } from '../../sync/ingest/options.js';
import { addCommand, type CommonOptions, positiveNumber, print, stopSignal, withGristmill } from '../command.js';
import { describeJob } from '../job-text.js';
import { ProgressLine } from '../progress-line.js';

const PROBLEMS_SHOWN = 10;

interface Options extends CommonOptions, Pick<IngestOptions, 'include' | 'exclude' | 'embed' | 'embedding'> {
  watch?: boolean;
  maxFileSize?: number;
  parseTimeout?: number;
}

export function addIngest(program: Command): void {
  const collect = (glob: string, earlier: string[] = []): string[] => [...earlier, glob];
  addCommand(program, 'ingest <paths...>', 'index folders or files, and bring them up to date when run again')
    .option('--include <glob>', 'only files that match (repeatable)', collect)
    .option('--exclude <glob>', 'no files or folders that match (repeatable)', collect)
    .option('--no-embed', 'load no model: keyword search only')
    .option('--embedding <model>', 'a hub id, a folder, or an OpenAI-compatible URL#MODEL')
    .option('--watch', 'keep running, and sync after every change')
    .option('--max-file-size <MB>', 'larger files fail (default: 256)', positiveNumber)
    .option('--parse-timeout <seconds>', 'how long a parser may stall on one file (default: 120)', positiveNumber)
    .action(run);
}

function run(paths: string[], options: Options): Promise<void> {
  // V8 would otherwise let garbage grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=30');
  const line = new ProgressLine();
  const said = new Set<string>();
  const { index, include, exclude, embed, embedding } = options;
  const ingestOptions: IngestOptions = {
    index,
    include,
    exclude,
    embed,
    embedding,
    maxFileMegabytes: options.maxFileSize,
    parseTimeoutSeconds: options.parseTimeout,
    signal: stopSignal(() => line.say('Stopping. Finished work is kept.')),
    onProgress: line.showProgress,
    onDownload: line.showDownload,
    onNotice(message) {
      said.add(message);
      line.say(message);
    },
  };
  function show(report: JobReport): void {
    line.clear();
    const warnings = report.warnings.filter(({ message }) => !said.has(message));
    print(options, report, () => describeJob({ ...report, warnings }, PROBLEMS_SHOWN));
  }

  return withGristmill(options, async (mill) => {
    if (!options.watch) {
      const report = await mill.ingest(paths, ingestOptions);
      show(report);
      if (report.status !== 'succeeded') process.exitCode = 1;
      return;
    }
    let warned: Set<string> | undefined;
    for await (const report of mill.watch(paths, ingestOptions)) {
      const { added, modified, deleted, errors } = report;
      const warnings = report.warnings.map(({ id, message }) => `${id} ${message}`);
      const isNews = added + modified + deleted + errors.length > 0 || warnings.some((one) => !warned?.has(one));
      if (!warned || isNews) show(report);
      if (!warned && report.status !== 'interrupted') line.say('Watching for changes. Ctrl-C stops.');
      warned = new Set(warnings);
    }
  });
}
