import { join } from 'node:path';
import { jsonOf } from './process.js';
import { REPOSITORY } from './workspace.js';

export const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';

function command(data, ...args) {
  return { file: process.execPath, args: [join(REPOSITORY, 'dist/cli/main.js'), ...args, '--data', data, '--json'] };
}

export function ingestCommand(folder, data, ...options) {
  return command(data, 'ingest', folder, ...options);
}

export function runCommand(definitions, data, ...options) {
  return command(data, 'run', definitions, ...options);
}

export async function search(data, text, ...options) {
  return (await jsonOf(command(data, 'search', text, ...options))).hits;
}
