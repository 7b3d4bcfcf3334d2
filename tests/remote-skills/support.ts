import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunOptions } from '../../src/index.js';
import { type Overrides, Project } from '../support/definitions.js';

export const CACHE = { indexer: { cache: { enableReprocessing: true } } };

export function rowsOf(texts: string[]): Record<string, string> {
  return { 'rows.jsonl': texts.map((text, at) => JSON.stringify({ id: `r${at}`, text })).join('\n') };
}

/** Definitions whose one skill reads `/document/text` and writes `/document/out`, which fills the field `out`. */
export function around(skill: object, { fields, ...rest }: Overrides = {}): Overrides {
  return {
    fields: { text: 'Edm.String', out: 'Edm.String', ...fields },
    skills: [skill],
    configuration: { parsingMode: 'jsonLines' },
    outputs: { out: '/document/out' },
    ...rest,
  };
}

export function projectOf(skill: object, texts: string[], overrides?: Overrides): Promise<Project> {
  return Project.open(around(skill, overrides), rowsOf(texts));
}

/** The field `out` by the field `text`. */
export async function outputsOf(project: Project): Promise<Record<string, any>> {
  return Object.fromEntries((await project.entries()).map(({ text, out }) => [text, out ?? null]));
}

export function messagesOf(problems: { message: string }[]): string {
  return problems.map(({ message }) => message).join('\n');
}

/** The errors that `check` finds, each after its path. */
export async function errorsOf(project: Project, options?: RunOptions): Promise<string> {
  const { findings } = await project.mill.check(project.definitions, project.options(options));
  return findings
    .flatMap(({ severity, path, message }) => (severity === 'error' ? `${path}: ${message}` : []))
    .join('\n');
}

export function storedBytes({ root }: Project): string {
  const files = readdirSync(join(root, '.gristmill'), { recursive: true, withFileTypes: true }).filter((one) =>
    one.isFile(),
  );
  return files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')).join('');
}

export function credentialGiving(token: string) {
  const scopes: unknown[] = [];
  async function getToken(scope: string | string[]) {
    scopes.push(...[scope].flat());
    return { token, expiresOnTimestamp: Date.now() + 3_600_000 };
  }
  return { scopes, getToken };
}
