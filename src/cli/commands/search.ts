import type { Command } from 'commander';
import type { SearchOptions } from '../../library/search.js';
import { addCommand, type CommonOptions, modeOption, positiveNumber, print, withGristmill } from '../command.js';
import { describeHit } from '../hit-text.js';

export function addSearch(program: Command): void {
  addCommand(program, 'search <text...>', 'find passages; the text is plain words, and "*" lists everything')
    .option('--top <n>', 'how many passages (default: 10)', positiveNumber)
    .addOption(modeOption('how to rank; hybrid by default where the index has vectors'))
    .option('--filter <odata>', `only passages that pass, as in "extension eq '.pdf' and page le 3"`)
    .option('--phrase', 'only passages with the words side by side, in order')
    .action((words: string[], options: CommonOptions & SearchOptions) =>
      withGristmill(options, async (mill) => {
        const result = await mill.search(words.join(' '), { ...options, highlight: !options.json });
        print(options, result, ({ hits }) => (hits.length > 0 ? hits.flatMap(describeHit) : ['No passage matches.']));
      }),
    );
}
