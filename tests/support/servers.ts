import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A server in a child process, with a temporary folder that goes when it stops. */
export class TestServer {
  readonly folder = mkdtempSync(join(tmpdir(), 'gristmill-server-'));
  private child?: ChildProcess;

  constructor(private readonly stopSignal: NodeJS.Signals = 'SIGKILL') {}

  /** Resolves once the server's output matches `ready`. */
  start(command: string, args: string[], ready: RegExp, options: SpawnOptions = {}): Promise<RegExpMatchArray> {
    const child = spawn(command, args, { cwd: this.folder, stdio: ['ignore', 'pipe', 'pipe'], ...options });
    this.child = child;
    process.once('exit', () => child.kill(this.stopSignal));
    return new Promise((resolve, reject) => {
      let output = '';
      const listen = (text: Buffer) => {
        output = output.slice(-20_000) + text;
        const match = output.match(ready);
        if (match) resolve(match);
      };
      child.stdout!.on('data', listen);
      child.stderr!.on('data', listen);
      child.on('error', (error) => reject(new Error(`${error.message}: see docs/development.md for what to install`)));
      child.on('exit', (code) => reject(new Error(`${command} ended with ${code}:\n${output}`)));
    });
  }

  async stop(): Promise<void> {
    const { child } = this;
    if (child?.exitCode === null && child.signalCode === null && child.kill(this.stopSignal)) await once(child, 'exit');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
