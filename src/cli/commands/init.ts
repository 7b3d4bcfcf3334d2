import type { Command } from 'commander';
import type { InitOptions } from '../../check/init.js';
import { addCommand, type CommonOptions, print, withGristmill } from '../command.js';
import { shortPath } from '../terminal.js';

export function addInit(program: Command): void {
  addCommand(program, 'init <dir>', 'write the pipeline of ingest as definitions to edit', "the folder's name")
    .option('--source <dir>', 'the folder of documents (default: docs)')
    .option('--no-embed', 'leave the embedding skill out')
    .action((folder: string, flags: CommonOptions & InitOptions) =>
      withGristmill(flags, async (mill) => {
        const { source, index, embed } = flags;
        print(flags, await mill.init(folder, { source, index, embed }), ({ files }) => [
          ...files.map((file) => `Wrote ${shortPath(file)}`),
          `Next: gristmill run ${folder}`,
        ]);
      }),
    );
}
