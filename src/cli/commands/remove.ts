import { type Command, Option } from 'commander';
import { GristmillError } from '../../definitions/errors.js';
import { addCommand, type CommonOptions, print, stopSignal, withGristmill } from '../command.js';
import { describeJob } from '../job-text.js';

export function addRemove(program: Command): void {
  addCommand(program, 'remove [path]', 'take a folder or file out of the index; the files are not touched')
    .addOption(new Option('--indexer <name>', 'in place of a path: all that this indexer wrote').conflicts('index'))
    .action((path: string | undefined, options: CommonOptions & { indexer?: string }) =>
      withGristmill(options, async (mill) => {
        const { index, indexer } = options;
        if ((path === undefined) === (indexer === undefined))
          throw new GristmillError('invalid', 'Name a path, or an indexer with --indexer');
        const controls = { signal: stopSignal(), onNotice: console.error };
        const report = await (indexer === undefined
          ? mill.remove(path as string, { index, ...controls })
          : mill.removeIndexer(indexer, controls));
        print(options, report, () => describeJob(report, Number.POSITIVE_INFINITY));
        if (report.status !== 'succeeded') process.exitCode = 1;
      }),
    );
}
