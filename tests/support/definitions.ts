import { execFile } from 'node:child_process';
import { mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Gristmill, type RunOptions } from '../../src/index.js';
import { temporaryFolder } from '../models/support.js';

const CLI = join(import.meta.dirname, '../../dist/cli/main.js');

/** What differs from the smallest set of definitions that runs. */
export interface Overrides {
  /** Fields beside the key `id`: a type by name, or more of the field's definition. */
  fields?: Record<string, string | object>;
  skills?: object[];
  configuration?: object;
  /** Output field mappings: a path by field. */
  outputs?: Record<string, string>;
  datasource?: object;
  skillset?: object;
  index?: object;
  indexer?: object;
}

/** `type` is what follows `#Microsoft.Skills.`, unless it starts with `#`. `outputs` are target names by output. */
export function skill(
  type: string,
  inputs: Record<string, string>,
  outputs: Record<string, string>,
  rest: object = {},
) {
  return {
    '@odata.type': type.startsWith('#') ? type : `#Microsoft.Skills.${type}`,
    inputs: Object.entries(inputs).map(([name, source]) => ({ name, source })),
    outputs: Object.entries(outputs).map(([name, targetName]) => ({ name, targetName })),
    ...rest,
  };
}

export const DELETES = {
  dataDeletionDetectionPolicy: { '@odata.type': '#Microsoft.Azure.Search.NativeBlobSoftDeleteDeletionDetectionPolicy' },
};

/** A folder of definitions, a folder mounted as the container `docs`, and a data folder. The index is `items`. */
export class Project {
  readonly definitions: string;
  readonly docs: string;

  private constructor(
    readonly root: string,
    readonly mill: Gristmill,
  ) {
    this.definitions = join(root, 'definitions');
    this.docs = join(root, 'docs');
    for (const folder of [this.definitions, this.docs]) mkdirSync(folder, { recursive: true });
  }

  static async open(overrides: Overrides = {}, files: Record<string, string | Uint8Array> = {}): Promise<Project> {
    return (await Project.at(realpathSync(temporaryFolder()), '.gristmill')).define(overrides).write(files);
  }

  private static async at(root: string, data: string): Promise<Project> {
    const mill = await Gristmill.open({ data: join(root, data) });
    onTestFinished(() => mill.close());
    return new Project(root, mill);
  }

  /** The same definitions and documents with an empty data folder. */
  afresh(): Promise<Project> {
    return Project.at(this.root, `.fresh-${crypto.randomUUID()}`);
  }

  define({ fields = {}, skills = [], configuration = {}, outputs = {}, ...rest }: Overrides): this {
    const others = Object.entries(fields).map(([name, field]) =>
      typeof field === 'string' ? { name, type: field } : { name, type: 'Edm.String', ...field },
    );
    const key = { name: 'id', type: 'Edm.String', key: true, analyzer: 'keyword' };
    this.save('datasource', { name: 'source', type: 'azureblob', container: { name: 'docs' }, ...rest.datasource });
    this.save('skillset', { name: 'skills', skills, ...rest.skillset });
    this.save('index', { name: 'items', fields: [key, ...others], ...rest.index });
    return this.save('indexer', {
      name: 'indexer',
      dataSourceName: 'source',
      skillsetName: 'skills',
      targetIndexName: 'items',
      parameters: { maxFailedItems: -1, configuration },
      outputFieldMappings: Object.entries(outputs).map(([targetFieldName, sourceFieldName]) => ({
        sourceFieldName,
        targetFieldName,
      })),
      ...rest.indexer,
    });
  }

  save(name: string, definition: object): this {
    writeFileSync(join(this.definitions, `${name}.json`), JSON.stringify(definition, null, 2));
    return this;
  }

  write(files: Record<string, string | Uint8Array>): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.docs, name)), { recursive: true });
      writeFileSync(join(this.docs, name), content);
    }
    return this;
  }

  delete(name: string): this {
    rmSync(join(this.docs, name), { recursive: true, force: true });
    return this;
  }

  options(options: RunOptions = {}): RunOptions {
    return { mounts: { docs: this.docs }, ...options };
  }

  run(options: RunOptions = {}) {
    return this.mill.run(this.definitions, this.options(options));
  }

  /** The retrievable fields of every entry, by key. */
  async entries(index = 'items'): Promise<Record<string, any>[]> {
    const { hits } = await this.mill.search('*', { index, top: 1_000_000 });
    return hits.map(({ fields }) => fields);
  }

  /** Runs the command line in the project's folder. */
  cli(args: string[], env: Record<string, string> = {}): Promise<{ code: number; stdout: string; stderr: string }> {
    const options = { cwd: this.root, env: { ...process.env, NO_COLOR: '1', ...env }, maxBuffer: 2 ** 28 };
    return new Promise((resolve) => {
      execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
        resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
      );
    });
  }
}
