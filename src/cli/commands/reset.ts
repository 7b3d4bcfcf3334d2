import type { Command } from 'commander';
import type { ResetReport } from '../../sync/indexer/reset.js';
import { collect, print, stopSignal, withGristmill } from '../command.js';
import {
  addDefinitionCommand,
  addIndexerOption,
  type DefinitionFlags,
  definitionOptionsOf,
} from '../definition-flags.js';
import { count, plain } from '../terminal.js';

interface Flags extends DefinitionFlags {
  document?: string[];
  skill?: string[];
}

export function addReset(program: Command): void {
  addIndexerOption(addDefinitionCommand(program, 'reset <dir>', 'have the next run redo everything, or what is named'))
    .option('--document <key>', 'only this document (repeatable)', collect)
    .option('--skill <name>', 'only this skill and its dependants (repeatable)', collect)
    .action((folder: string, flags: Flags) =>
      withGristmill(flags, async (mill) => {
        const scope = {
          documents: flags.document,
          skillNames: flags.skill,
          signal: stopSignal(),
          onNotice: console.error,
        };
        const result = await mill.reset(folder, { ...(await definitionOptionsOf(flags)), ...scope });
        print(flags, result, ({ resets }) => resets.map(describeReset));
      }),
    );
}

function describeReset({ indexer, skills, documents }: ResetReport): string {
  const redone = skills.length > 0 || documents === 'all' ? 'every document' : count(documents.length, 'document');
  return plain(
    `${indexer}: the next run redoes ${redone}${skills.length > 0 ? `, running ${skills.join(', ')} anew` : ''}.`,
  );
}
