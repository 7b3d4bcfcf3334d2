import type { Command } from 'commander';
import type { RunOptions } from '../../library/indexers.js';
import { withGristmill } from '../command.js';
import {
  addDefinitionCommand,
  addIndexerOption,
  type DefinitionFlags,
  definitionOptionsOf,
} from '../definition-flags.js';
import { addReadingOptions, JobTerminal, type ReadingFlags } from '../job-terminal.js';
import { describeSkills } from '../job-text.js';
import { styled } from '../terminal.js';

export interface RunFlags extends DefinitionFlags, ReadingFlags {
  knowledgeStore?: string;
}

export function addRunCommand(program: Command, usage: string, description: string): Command {
  const command = addIndexerOption(addDefinitionCommand(program, usage, description));
  return addReadingOptions(command.option('--knowledge-store <dir>', 'write the knowledge store to this folder'));
}

export async function runOptionsOf(flags: RunFlags, terminal: JobTerminal): Promise<RunOptions> {
  return { ...(await definitionOptionsOf(flags)), ...terminal.readingOptions, knowledgeStore: flags.knowledgeStore };
}

export function addRun(program: Command): void {
  addRunCommand(program, 'run <dir>', 'run the indexers of a folder of definitions').action(
    (folder: string, flags: RunFlags) =>
      withGristmill(flags, async (mill) => {
        const terminal = new JobTerminal(flags);
        terminal.finish(await mill.run(folder, await runOptionsOf(flags, terminal)), ({ jobs }) =>
          jobs.flatMap((job, at) => [
            ...(at > 0 ? [''] : []),
            styled('bold', `${job.indexer} → ${job.index}`),
            ...terminal.describe(job),
            ...describeSkills(job),
          ]),
        );
      }),
  );
}
