import { basename } from 'node:path';
import type { Finding } from '../../src/definitions/pipeline.js';
import { checkDefinitions, type DefinitionOptions } from '../../src/library/definitions.js';
import { type Overrides, Project, skill } from '../support/definitions.js';

export const split = (source: string, rest: object = {}, target = 'pages') =>
  skill('Text.SplitSkill', { text: source }, { textItems: target }, { textSplitMode: 'pages', ...rest });

export const shaper = (inputs: Record<string, string>, target = 'shaped', rest: object = {}) =>
  skill('Util.ShaperSkill', inputs, { output: target }, rest);

export const load = (project: Project, options: DefinitionOptions = {}, opensSources?: boolean) =>
  checkDefinitions(project.definitions, project.options(options), opensSources);

/** Each as `severity file path: message`. */
export function lines(findings: readonly Finding[]): string[] {
  return findings.map(({ severity, file, path, message }) => `${severity} ${basename(file)} ${path}: ${message}`);
}

export async function check(overrides: Overrides, files: Record<string, string> = {}, options: DefinitionOptions = {}) {
  return lines((await load(await Project.open(overrides, files), options)).findings);
}

/** A source that is not mounted, of which nothing can be learnt. */
export const remote = (type: string) => ({
  type,
  container: { name: 'elsewhere' },
  credentials: { connectionString: 'made-up' },
});
