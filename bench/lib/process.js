import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';

const SAMPLE_INTERVAL_MS = 50;
/** A side that hangs ends the benchmark with an error. */
const TIME_LIMIT_MS = 15 * 60_000;

/** @typedef {{file: string, args: string[], env?: Record<string, string>}} Command */

/** Runs a command outside any measurement, and parses what it prints. */
export async function jsonOf({ file, args, env }) {
  const options = { env: { ...process.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
  return JSON.parse((await promisify(execFile)(file, args, options)).stdout);
}

/** Times a whole process, and samples the resident memory summed over it and its descendants. */
export async function measure({ file, args, env }) {
  const started = performance.now();
  const child = spawn(file, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIME_LIMIT_MS,
  });
  const tree = new ProcessTree(child.pid);
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, tree.residentMb());
  }, SAMPLE_INTERVAL_MS);
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const [stdout, stderr, [code, signal]] = await finished.finally(() => clearInterval(sampler));
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) throw new Error(`${file} ${args.join(' ')} ended with ${signal ?? code}:\n${stdout}${stderr}`);
  return { seconds, peakMb, stdout };
}

/** Reads /proc, since running `ps` this often would take a share of the cores being measured. */
class ProcessTree {
  #members;
  #seen = new Set(processIds());

  constructor(root) {
    this.#members = new Set([root]);
  }

  residentMb() {
    for (const id of processIds()) {
      if (!this.#seen.has(id) && this.#members.has(statusField(id, 'PPid'))) this.#members.add(id);
      this.#seen.add(id);
    }
    return [...this.#members].reduce((sum, id) => sum + statusField(id, 'VmRSS'), 0) / 1024;
  }
}

function processIds() {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

/** 0 once the process has ended. */
function statusField(id, name) {
  try {
    return Number(readFileSync(`/proc/${id}/status`, 'utf8').match(`${name}:\\s+(\\d+)`)?.[1] ?? 0);
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return 0;
    throw error;
  }
}
