import { type Command, InvalidArgumentError, Option } from 'commander';
import { SEARCH_MODES } from '../definitions/query.js';
import type { Gristmill } from '../library/gristmill.js';

export interface CommonOptions {
  data?: string;
  index?: string;
  json?: boolean;
}

/** A command with the options that all have, and `--index`. */
export function addCommand(
  program: Command,
  usage: string,
  description: string,
  indexDefault: string = '"default"',
): Command {
  return addPlainCommand(program, usage, description).option('--index <name>', `the index (default: ${indexDefault})`);
}

export function addPlainCommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option('--data <dir>', 'where indexes are kept (default: $GRISTMILL_DATA or .gristmill)')
    .option('--json', 'print the result as JSON');
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function modeOption(description: string): Option {
  return new Option('--mode <mode>', description).choices(SEARCH_MODES);
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export async function withGristmill(options: CommonOptions, use: (mill: Gristmill) => Promise<void>): Promise<void> {
  const { Gristmill } = await import('../library/gristmill.js');
  const mill = await Gristmill.open({ data: options.data });
  try {
    await use(mill);
  } finally {
    await mill.close();
  }
}

export function print<Result>(options: CommonOptions, result: Result, describe: (result: Result) => string[]): void {
  process.stdout.write(`${options.json ? JSON.stringify(result) : describe(result).join('\n')}\n`);
}

/** Aborts on Ctrl-C or SIGTERM. A second one ends the process at once, which loses nothing that was committed. */
export function stopSignal(onStop: () => void = () => {}): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(1);
      controller.abort();
      onStop();
    });
  }
  // Nobody is reading any more.
  process.stdout.once('error', () => controller.abort());
  return controller.signal;
}
