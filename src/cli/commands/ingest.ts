import type { Command } from 'commander';
import type { IngestOptions } from '../../sync/ingest/options.js';
import { addCommand, collect, withGristmill } from '../command.js';
import { addReadingOptions, JobTerminal, type ReadingFlags } from '../job-terminal.js';

interface Options extends ReadingFlags, Pick<IngestOptions, 'include' | 'exclude' | 'embed' | 'embedding'> {
  watch?: boolean;
}

export function addIngest(program: Command): void {
  const command = addCommand(
    program,
    'ingest <paths...>',
    'index folders or files, and bring them up to date when run again',
  )
    .option('--include <glob>', 'only files that match (repeatable)', collect)
    .option('--exclude <glob>', 'no files or folders that match (repeatable)', collect)
    .option('--no-embed', 'load no model: keyword search only')
    .option('--embedding <model>', 'a hub id, a folder, or an OpenAI-compatible URL#MODEL')
    .option('--watch', 'keep running, and sync after every change');
  addReadingOptions(command).action(run);
}

function run(paths: string[], options: Options): Promise<void> {
  const terminal = new JobTerminal(options);
  const { index, include, exclude, embed, embedding } = options;
  const ingestOptions: IngestOptions = { index, include, exclude, embed, embedding, ...terminal.readingOptions };

  return withGristmill(options, async (mill) => {
    if (!options.watch) {
      const report = await mill.ingest(paths, ingestOptions);
      return terminal.finish(report);
    }
    let warned: Set<string> | undefined;
    for await (const report of mill.watch(paths, ingestOptions)) {
      const { added, modified, deleted, errors } = report;
      const warnings = report.warnings.map(({ id, message }) => `${id} ${message}`);
      const isNews = added + modified + deleted + errors.length > 0 || warnings.some((one) => !warned?.has(one));
      if (!warned || isNews) terminal.show(report);
      if (!warned && report.status !== 'interrupted') terminal.say('Watching for changes. Ctrl-C stops.');
      warned = new Set(warnings);
    }
  });
}
