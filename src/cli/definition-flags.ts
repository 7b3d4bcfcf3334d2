import { existsSync, readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import type { DefinitionOptions } from '../library/definitions.js';
import { addPlainCommand, type CommonOptions } from './command.js';

const SETTINGS_FILE = 'gristmill.json';

type Pairs = Record<string, string>;

export interface DefinitionFlags extends CommonOptions {
  mount?: Pairs;
  model?: Pairs;
  indexer?: string;
}

function collectPair(text: string, earlier: Pairs = {}): Pairs {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be a name, then "=", then a value.');
  return { ...earlier, [name]: value };
}

/** A command that reads definitions. */
export function addDefinitionCommand(program: Command, usage: string, description: string): Command {
  return addPlainCommand(program, usage, description)
    .option('--mount <name=dir>', 'a folder that stands in for a container or bucket (repeatable)', collectPair)
    .option('--model <name=target>', 'a hub id, folder or URL that stands in for a model (repeatable)', collectPair);
}

export function addIndexerOption(command: Command): Command {
  return command.option('--indexer <name>', 'only this indexer (default: all)');
}

/** The flags, and then what `gristmill.json` in the working folder adds. */
export async function definitionOptionsOf({ mount, model, indexer }: DefinitionFlags): Promise<DefinitionOptions> {
  const saved = existsSync(SETTINGS_FILE)
    ? (await import('../check/settings-file.js')).readSettings(SETTINGS_FILE, readFileSync(SETTINGS_FILE))
    : {};
  return { mounts: { ...mount, ...saved.mount, ...mount }, models: { ...model, ...saved.model, ...model }, indexer };
}
