import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { serve, temporaryFolder } from '../models/support.js';

/** See make-toy-translator.py for what it knows. */
export const TOY_TRANSLATOR = join(import.meta.dirname, 'toy-translator');

/** A hub that serves folders by id and refuses all else, and an empty models folder. Call it before opening a project. */
export async function startHub(repositories: Record<string, string> = {}) {
  const hub = { requests: [] as string[], isBroken: false, modelsFolder: temporaryFolder() };
  const { url } = await serve(({ url = '' }, response) => {
    hub.requests.push(url);
    if (hub.isBroken) return response.end('{}');
    const [, listed] = url.match('^/api/models/(.+)/revision/') ?? [];
    const [, id = listed, file] = url.match('^/(.+)/resolve/first/(.+)') ?? [];
    const folder = repositories[id];
    if (!folder || (file && !existsSync(join(folder, file)))) return response.writeHead(403).end();
    if (file) return response.end(readFileSync(join(folder, file)));
    const siblings = readdirSync(folder, { recursive: true }).map((rfilename) => ({ rfilename }));
    return response.end(JSON.stringify({ sha: 'first', siblings }));
  });
  vi.stubEnv('HF_ENDPOINT', url);
  vi.stubEnv('HF_HUB_OFFLINE', '');
  vi.stubEnv('GRISTMILL_MODELS', hub.modelsFolder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return hub;
}

export function messagesOf(findings: readonly { message: string }[]): string {
  return findings.map(({ message }) => message).join('\n');
}
