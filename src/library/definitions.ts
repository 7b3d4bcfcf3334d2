// A folder of definitions, with what the caller adds to it.
import { resolve } from 'node:path';
import picomatch from 'picomatch';
import { type CheckSettings, loadDefinitions } from '../check/load.js';
import { DefinitionError, GristmillError } from '../definitions/errors.js';
import type { Finding, PipelineDefinition } from '../definitions/pipeline.js';
import { SKILLS } from '../skills/registry.js';
import { type CustomSkill, registryOf } from '../skills/remote/define-skill.js';
import { canonicalPath } from '../sources/paths.js';

export interface DefinitionOptions {
  /** Folders that stand in for containers or buckets, by name or glob. */
  mounts?: Readonly<Record<string, string>>;
  /** Models that stand in for others: a hub id, a folder or a URL, by name or glob. */
  models?: Readonly<Record<string, string>>;
  /** From `defineSkill`. */
  skills?: readonly CustomSkill[];
  /** The values of `{{name}}`, before those of the environment. */
  variables?: Readonly<Record<string, string>>;
  /** Only the indexer of this name. Default: all in the folder. */
  indexer?: string;
}

interface Settings extends CheckSettings {
  /** The names of `models` that no skill has asked for so far. */
  unusedModels(): string[];
}

export interface Definitions extends Settings {
  baseFolder: string;
  pipelines: PipelineDefinition[];
  findings: Finding[];
  /** Of all in the folder, whichever are to run. */
  indexerNames: string[];
}

export function checkSettingsOf(options: DefinitionOptions, opensSources: boolean = true): Settings {
  const { mounts = {}, models = {}, skills = [], variables } = options;
  const choices = Object.entries(models).map(([pattern, target]) => {
    return { pattern, target, matches: picomatch(pattern, { bash: true, nocase: true }) };
  });
  const unused = new Set(choices);
  return {
    mounts: Object.fromEntries(Object.entries(mounts).map(([name, folder]) => [name, canonicalPath(folder)])),
    modelFor(...names) {
      const exact = choices.filter(({ pattern }) => names.includes(pattern));
      const matching = names.flatMap((name) =>
        (exact.length > 0 ? exact : choices).filter(({ matches }) => matches(name)),
      );
      for (const choice of matching) unused.delete(choice);
      return matching[0]?.target;
    },
    unusedModels: () => [...unused].map(({ pattern }) => pattern),
    skills: { ...SKILLS, ...registryOf(skills) },
    variables: { ...process.env, ...variables },
    opensSources,
  };
}

export async function checkDefinitions(
  folder: string,
  options: DefinitionOptions,
  opensSources?: boolean,
): Promise<Definitions> {
  const settings = checkSettingsOf(options, opensSources);
  const baseFolder = resolve(folder);
  const { pipelines, findings } = await loadDefinitions(baseFolder, settings);
  return { ...settings, baseFolder, pipelines, findings, indexerNames: pipelines.map(({ indexer }) => indexer.name) };
}

/** Rejects with a `DefinitionError` unless the definitions can run. */
export async function validDefinitions(
  folder: string,
  options: DefinitionOptions,
  opensSources?: boolean,
): Promise<Definitions> {
  const definitions = await checkDefinitions(folder, options, opensSources);
  if (definitions.findings.some(({ severity }) => severity === 'error'))
    throw new DefinitionError(definitions.findings);
  if (options.indexer === undefined) return definitions;
  const pipelines = definitions.pipelines.filter(({ indexer }) => indexer.name === options.indexer);
  if (pipelines.length > 0) return { ...definitions, pipelines };
  const names = definitions.pipelines.map(({ indexer }) => indexer.name).join(', ');
  throw new GristmillError(
    'notFound',
    `There is no indexer "${options.indexer}" in ${folder}. Its indexers are: ${names}`,
  );
}
