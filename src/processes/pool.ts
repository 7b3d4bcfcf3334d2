import { type ChildProcess, fork, type Serializable } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { GristmillError } from '../definitions/errors.js';
import { MEMORY_LIMIT_VARIABLE, OUT_OF_MEMORY_MARK, type Reply } from './protocol.js';

/** Time limits are counted in ticks, so that a spell in which this process is busy or suspended costs only one. */
const TICKS = 10;
const PIPE_GRACE_MS = 1000;

export interface PoolOptions {
  /** The child's compiled module: a path, or `#dist/…`. It calls `serveTasks`. */
  entry: string;
  /** Names the child in errors: "the parser". */
  role: string;
  /** The most children. Each is started only when the others are busy. */
  size: number;
  /** How long a task may go without a result or a sign of progress. */
  timeoutMs: number;
  /** A child whose resident memory passes this is ended. */
  memoryLimitBytes?: number;
  /** A child with nothing to do for this long is ended, which frees its memory. */
  idleMs: number;
  /** Tasks sent to a child ahead of time, so that it works on while this process is busy. Default 1. */
  depth?: number;
  args?: string[];
  execArgv?: string[];
  env?: Record<string, string | undefined>;
  /** Gets what a child prints, which is otherwise discarded. */
  onOutput?(data: Buffer): void;
}

interface Task<Request, Result> {
  request: Request;
  weight: number;
  resolve(result: Result): void;
  reject(error: Error): void;
}

interface Child<Request, Result> {
  process: ChildProcess;
  exited: Promise<void>;
  /** The first is running, and is the only one blamed if the child dies. */
  tasks: Task<Request, Result>[];
  timer?: NodeJS.Timeout;
  lastWords: string;
}

/** A bounded pool of child processes. A child that hangs, crashes or outgrows its memory costs one task. */
export class ProcessPool<Request extends Serializable, Result> {
  private readonly children = new Set<Child<Request, Result>>();
  private readonly waiting: Task<Request, Result>[] = [];

  constructor(private readonly options: PoolOptions) {}

  /** `weight` is the share of a child's `depth` that the task takes: give slow tasks all of it. */
  run(request: Request, weight: number = 1): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ request, weight, resolve, reject });
      this.dispatch();
    });
  }

  /** Rejects unfinished tasks and ends the children. A later `run` starts new ones. */
  async close(): Promise<void> {
    const children = [...this.children];
    const unfinished = [...this.waiting.splice(0), ...children.flatMap((child) => child.tasks.splice(0))];
    for (const task of unfinished) task.reject(new GristmillError('unavailable', `${this.options.role} was stopped`));
    for (const child of children) this.retire(child);
    await Promise.all(children.map((child) => child.exited));
  }

  private dispatch(): void {
    while (this.waiting.length > 0) {
      const child = this.childWithRoom();
      if (!child) return;
      const task = this.waiting.shift() as Task<Request, Result>;
      if (child.tasks.push(task) === 1) this.restartTimer(child);
      // A failed send means that the child died, which its `close` event reports.
      child.process.send(task.request, () => {});
    }
  }

  private childWithRoom(): Child<Request, Result> | undefined {
    let best: Child<Request, Result> | undefined;
    let lowest = this.options.depth ?? 1;
    for (const child of this.children) {
      const load = child.tasks.reduce((sum, task) => sum + task.weight, 0);
      if (load < lowest) [best, lowest] = [child, load];
    }
    return lowest > 0 && this.children.size < this.options.size ? this.start() : best;
  }

  private start(): Child<Request, Result> {
    const { entry, args = [], execArgv = [], env, memoryLimitBytes = 0, onOutput } = this.options;
    const childProcess = fork(createRequire(import.meta.url).resolve(entry), args, {
      serialization: 'advanced',
      stdio: ['ignore', onOutput ? 'pipe' : 'ignore', 'pipe', 'ipc'],
      execArgv,
      // Children make no connections, and Node reads extra certificates at every start.
      env: {
        ...process.env,
        NODE_EXTRA_CA_CERTS: undefined,
        ...env,
        [MEMORY_LIMIT_VARIABLE]: String(memoryLimitBytes),
      },
    });
    const exited = new Promise<void>((resolve) => childProcess.once('close', () => resolve()));
    // A process that the child started may hold its pipes open, which would hold back `close`.
    childProcess.once('exit', () => {
      const release = (): void => childProcess.stdio.forEach((stream) => void stream?.destroy());
      setTimeout(release, PIPE_GRACE_MS).unref();
    });
    const child: Child<Request, Result> = { process: childProcess, exited, tasks: [], lastWords: '' };
    childProcess.stderr?.on('data', (data: Buffer) => {
      child.lastWords = (child.lastWords + data).slice(-8000);
    });
    if (onOutput) for (const stream of [childProcess.stdout, childProcess.stderr]) stream?.on('data', onOutput);
    childProcess.on('message', (reply: Reply<Result>) => this.receive(child, reply));
    childProcess.on('error', (error) => this.retire(child, this.crash(error.message)));
    childProcess.on('close', (code, signal) => this.retire(child, this.causeOfDeath(child, signal ?? `exit ${code}`)));
    // Only a busy child's timer keeps this process alive, so a program that forgets to close still ends.
    for (const handle of handlesOf(childProcess)) handle?.unref();
    this.children.add(child);
    return child;
  }

  private receive(child: Child<Request, Result>, reply: Reply<Result>): void {
    if (!this.children.has(child)) return;
    if (reply.kind === 'result') child.tasks.shift()?.resolve(reply.result);
    if (reply.kind === 'error') {
      child.tasks
        .shift()
        ?.reject(reply.code ? new GristmillError(reply.code, reply.message) : new Error(reply.message));
    }
    this.restartTimer(child);
    this.dispatch();
  }

  private restartTimer(child: Child<Request, Result>): void {
    const { role, timeoutMs, idleMs } = this.options;
    const busy = child.tasks.length > 0;
    clearInterval(child.timer);
    let ticks = 0;
    child.timer = setInterval(
      () => {
        if (++ticks < TICKS) return;
        this.retire(child, new GristmillError('timedOut', `${role} timed out after ${timeoutMs / 1000} s`));
      },
      (busy ? timeoutMs : idleMs) / TICKS,
    );
    if (!busy) child.timer.unref();
  }

  private causeOfDeath(child: Child<Request, Result>, ending: string): GristmillError {
    if (child.lastWords.includes(OUT_OF_MEMORY_MARK)) {
      return new GristmillError('tooLarge', `${this.options.role} passed its memory limit`);
    }
    const said = child.lastWords.match(/^.*Error.*$/m)?.[0];
    return this.crash(said ? `${ending}: ${said.trim()}` : ending);
  }

  private crash(detail: string): GristmillError {
    return new GristmillError('crashed', `${this.options.role} crashed (${detail})`);
  }

  private retire(child: Child<Request, Result>, cause?: Error): void {
    if (!this.children.delete(child)) return;
    clearInterval(child.timer);
    for (const handle of handlesOf(child.process)) handle?.ref();
    child.process.kill('SIGKILL');
    if (cause) child.tasks.shift()?.reject(cause);
    this.waiting.unshift(...child.tasks.splice(0));
    this.dispatch();
  }
}

function handlesOf(child: ChildProcess): (Pick<ChildProcess, 'ref' | 'unref'> | null | undefined)[] {
  return [child, child.channel, child.stdout as Socket | null, child.stderr as Socket | null];
}
