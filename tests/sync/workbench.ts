import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { Gristmill, type IngestOptions, type JobReport, type SearchOptions } from '../../src/index.js';
import { temporaryFolder } from '../models/support.js';

const CLI = join(import.meta.dirname, '../../dist/cli/main.js');

type Files = Record<string, string | Uint8Array>;

/** A folder of documents and a data folder beside it, with the library and the command line to work on them. */
export class Workbench {
  readonly docs: string;

  private constructor(
    readonly root: string,
    readonly mill: Gristmill,
  ) {
    this.docs = join(root, 'docs');
    mkdirSync(this.docs, { recursive: true });
  }

  static async open(files: Files = {}): Promise<Workbench> {
    return (await Workbench.at(realpathSync(temporaryFolder()), '.gristmill')).write(files);
  }

  private static async at(root: string, data: string): Promise<Workbench> {
    const mill = await Gristmill.open({ data: join(root, data), models: join(root, 'models') });
    onTestFinished(() => mill.close());
    return new Workbench(root, mill);
  }

  /** The same documents with an empty data folder. */
  afresh(): Promise<Workbench> {
    return Workbench.at(this.root, `.fresh-${crypto.randomUUID()}`);
  }

  path(name: string): string {
    return join(this.docs, name);
  }

  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
    return this;
  }

  move(from: string, to: string): void {
    mkdirSync(dirname(this.path(to)), { recursive: true });
    renameSync(this.path(from), this.path(to));
  }

  delete(name: string): void {
    rmSync(this.path(name), { recursive: true, force: true });
  }

  /** Without a model, unless one is named. */
  ingest(options: IngestOptions = {}, name = '.'): Promise<JobReport> {
    return this.mill.ingest(this.path(name), { embed: options.embedding !== undefined, ...options });
  }

  /** The files of the hits, each once, best first. */
  async find(text: string, options: SearchOptions = {}): Promise<string[]> {
    const { hits } = await this.mill.search(text, { mode: 'keyword', top: 100_000, ...options });
    return [...new Set(hits.map(({ source }) => relative(this.docs, source)))];
  }

  async listed(): Promise<string[]> {
    return (await this.find('*')).sort();
  }

  /** A job's errors or warnings, by file. */
  byFile(problems: JobReport['errors']): Record<string, string> {
    return Object.fromEntries(problems.map(({ id, message }) => [relative(this.docs, id), message]));
  }

  /** Looks behind the library, for what no search shows. */
  rows(statement: string): unknown[] {
    const database = new Database(join(this.mill.dataFolder, 'gristmill.db'), { readonly: true });
    try {
      return database.prepare(statement).all();
    } finally {
      database.close();
    }
  }

  /** Starts the command line in a process group of its own, as a shell does. */
  start(...args: string[]) {
    const env = { ...process.env, GRISTMILL_DATA: this.mill.dataFolder, GRISTMILL_MODELS: join(this.root, 'models') };
    const child = spawn(process.execPath, [CLI, ...args], { cwd: this.root, env, detached: true });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    onTestFinished(() => void child.kill('SIGKILL'));
    const ended = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
    return { child, output, ended, pressCtrlC: () => process.kill(-(child.pid as number), 'SIGINT') };
  }

  run(...args: string[]) {
    return this.start(...args).ended;
  }
}

/** The counts of a job that are not 0, but for `chunks`. */
export function countsOf(report: JobReport): Partial<JobReport> {
  const names = ['added', 'modified', 'deleted', 'unchanged', 'skipped', 'failed'] as const;
  return Object.fromEntries(names.filter((name) => report[name] > 0).map((name) => [name, report[name]]));
}

export const PATIENTLY = { timeout: 60_000, interval: 20 };
