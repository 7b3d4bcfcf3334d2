import type { Command } from 'commander';
import { addCommand, type CommonOptions, print, stopSignal, withGristmill } from '../command.js';
import { describeJob } from '../job-text.js';

export function addRemove(program: Command): void {
  addCommand(program, 'remove <path>', 'take a folder or file out of the index; the files are not touched').action(
    (path: string, options: CommonOptions) =>
      withGristmill(options, async (mill) => {
        const report = await mill.remove(path, { index: options.index, signal: stopSignal(), onNotice: console.error });
        print(options, report, () => describeJob(report, Number.POSITIVE_INFINITY));
        if (report.status !== 'succeeded') process.exitCode = 1;
      }),
  );
}
