import type { Command } from 'commander';
import { print, withGristmill } from '../command.js';
import { addDefinitionCommand, type DefinitionFlags, definitionOptionsOf } from '../definition-flags.js';
import { describeFinding, summaryOf } from '../finding-text.js';
import { count } from '../terminal.js';

export function addCheck(program: Command): void {
  addDefinitionCommand(program, 'check <dir>', 'find the mistakes in a folder of definitions')
    .option('--strict', 'fail on warnings too')
    .action((folder: string, flags: DefinitionFlags & { strict?: boolean }) =>
      withGristmill(flags, async (mill) => {
        const { findings } = await mill.check(folder, await definitionOptionsOf(flags));
        const errors = findings.filter(({ severity }) => severity === 'error').length;
        const totals = `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}.`;
        print(flags, summaryOf(findings), () => [...findings.map(describeFinding), totals]);
        if ((flags.strict ? findings.length : errors) > 0) process.exitCode = 1;
      }),
    );
}
