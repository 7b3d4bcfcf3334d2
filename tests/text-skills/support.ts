import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import type { RunOptions } from '../../src/index.js';
import { temporaryFolder } from '../models/support.js';
import { type Overrides, Project, skill } from '../support/definitions.js';

export type Input = string | ({ text: string } & Record<string, string>);

/** One text skill over a JSON Lines file. A Shaper gathers its outputs, which the index keeps as JSON text. */
export function definitionsFor(type: string, outputs: string[], parameters: object = {}, inputs = ['text']): Overrides {
  const paths = (names: string[], prefix = '') =>
    Object.fromEntries(names.map((name) => [name, `/document/${prefix}${name}`]));
  const targets = Object.fromEntries(outputs.map((name) => [name, `out_${name}`]));
  return {
    fields: { got: 'Edm.String' },
    configuration: { parsingMode: 'jsonLines' },
    skills: [
      skill(`Text.${type}`, paths(inputs), targets, { name: 'tested', ...parameters }),
      skill('Util.ShaperSkill', paths(outputs, 'out_'), { output: 'got' }, { name: 'gather' }),
    ],
    outputs: { got: '/document/got' },
  };
}

export function openProject(type: string, outputs: string[], parameters: object, inputs: Input[]): Promise<Project> {
  const rows = inputs.map((input) => (typeof input === 'string' ? { text: input } : input));
  const lines = rows.map((row, index) => JSON.stringify({ id: `${index}`.padStart(4, '0'), ...row }));
  const names = [...new Set(rows.flatMap(Object.keys))];
  return Project.open(definitionsFor(type, outputs, parameters, names), { 'rows.jsonl': lines.join('\n') });
}

/** The outputs of each record that has any, without the nulls that stand for the others. */
export async function resultsOf(project: Project): Promise<any[]> {
  const entries = (await project.entries()).sort((a, b) => a.id.localeCompare(b.id));
  return entries.map(({ got }) =>
    Object.fromEntries(Object.entries(JSON.parse(got) ?? {}).filter(([, value]) => value !== null)),
  );
}

export async function analyse(
  type: string,
  outputs: string[],
  parameters: object,
  inputs: Input[],
  options: RunOptions = {},
) {
  const project = await openProject(type, outputs, parameters, inputs);
  const report = await project.run(options);
  const said = (problems: { message: string }[]) => problems.map(({ message }) => message).join('\n');
  return {
    project,
    report,
    results: await resultsOf(project),
    warnings: said(report.warnings),
    errors: said(report.errors),
  };
}

export function saveBeside(project: Project, name: string, content: string | Uint8Array): void {
  writeFileSync(join(project.definitions, name), content);
}

/** An empty models folder, and no hub. */
export function isolateModels(): void {
  vi.stubEnv('GRISTMILL_MODELS', temporaryFolder());
  vi.stubEnv('HF_HUB_OFFLINE', '1');
}
