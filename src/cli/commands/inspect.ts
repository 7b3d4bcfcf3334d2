import type { Command } from 'commander';
import { asJson } from '../../models/as-json.js';
import type { Inspection } from '../../sync/indexer/inspect.js';
import { positiveNumber, withGristmill } from '../command.js';
import { addDefinitionCommand, addIndexerOption } from '../definition-flags.js';
import { addReadingOptions, JobTerminal } from '../job-terminal.js';
import { count, plain, styled } from '../terminal.js';
import { type RunFlags, runOptionsOf } from './run.js';

const VALUE_LENGTH = 100;
const CALLS_SHOWN_PER_SKILL = 3;

interface Flags extends RunFlags {
  definitions?: string;
  document?: number;
  embed: boolean;
}

export function addInspect(program: Command): void {
  const command = addDefinitionCommand(
    program,
    'inspect <file>',
    "show one document's tree and skill calls; writes nothing",
  )
    .option('--definitions <dir>', 'the pipeline to run (default: that of ingest)')
    .option('--document <n>', 'which row or element of the file (default: 1)', positiveNumber)
    .option('--no-embed', 'leave the embedding skill out of the default pipeline');
  addReadingOptions(addIndexerOption(command)).action((file: string, flags: Flags) =>
    withGristmill(flags, async (mill) => {
      const terminal = new JobTerminal(flags);
      const { definitions, document, embed } = flags;
      const inspection = await mill.inspect(file, {
        ...(await runOptionsOf(flags, terminal)),
        definitions,
        document,
        embed,
      });
      terminal.print<Inspection>(JSON.parse(JSON.stringify(inspection, asJson)), describeInspection);
      if (inspection.error !== undefined) process.exitCode = 1;
    }),
  );
}

function brief(value: unknown): string {
  const text = plain(JSON.stringify(value) ?? 'missing');
  if (text.length <= VALUE_LENGTH) return text;
  const size = Array.isArray(value) ? count(value.length, 'element') : count(text.length, 'character');
  return `${text.slice(0, VALUE_LENGTH).toWellFormed()}… ${styled('dim', `(${size})`)}`;
}

function listed(values: object, indent: string): string[] {
  return Object.entries(values).map(([name, value]) => `${indent}${plain(name)}: ${brief(value)}`);
}

/** The first few of each group, and how many more there are. */
function firstFew<One>(
  all: readonly One[],
  groupOf: (one: One) => string | undefined,
  describe: (one: One) => string[],
): string[] {
  const counts = new Map<string | undefined, number>();
  const lines = all.flatMap((one) => {
    const position = (counts.get(groupOf(one)) ?? 0) + 1;
    counts.set(groupOf(one), position);
    return position <= CALLS_SHOWN_PER_SKILL || groupOf(one) === undefined ? describe(one) : [];
  });
  const more = [...counts].filter(([group, total]) => group !== undefined && total > CALLS_SHOWN_PER_SKILL);
  return [
    ...lines,
    ...more.map(([group, total]) =>
      styled('dim', `  ${total - CALLS_SHOWN_PER_SKILL} more of ${plain(group as string)}: see --json`),
    ),
  ];
}

function describeInspection({ tree, calls, entries, warnings, error }: Inspection): string[] {
  return [
    styled('bold', 'Tree'),
    ...firstFew(
      tree,
      ({ path, skill }) => skill && path.replace(/\/\d+(?=\/)/g, '/*'),
      ({ path, value, skill }) => [
        `  ${styled('cyan', plain(path))}${skill ? styled('dim', ` (${plain(skill)})`) : ''}: ${brief(value)}`,
      ],
    ),
    styled('bold', 'Skill calls'),
    ...firstFew(
      calls,
      ({ skill }) => skill,
      ({ skill, context, inputs, outputs }) => [
        `  ${plain(skill)} at ${styled('cyan', plain(context))}`,
        ...listed(inputs, '    in  '),
        ...listed(outputs, '    out '),
      ],
    ),
    styled('bold', 'Entries'),
    ...firstFew(
      entries,
      ({ index }) => index,
      ({ index, fields }) => [`  in ${index}`, ...listed(fields, '    ')],
    ),
    ...warnings.map((warning) => `${styled('yellow', 'warning:')} ${plain(warning)}`),
    ...(error === undefined ? [] : [`${styled('red', 'error:')} ${plain(error)}`]),
  ];
}
