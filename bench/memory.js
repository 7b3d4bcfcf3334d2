// Peak resident memory of `gristmill ingest`, summed over its processes. docs/benchmarks.md gives the method.

import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { ingestCommand } from './lib/gristmill.js';
import { writeManyFiles } from './lib/many-files.js';
import { measure } from './lib/process.js';
import { positiveInteger, printResult, progress, round } from './lib/report.js';
import { createWorkspace, SAMPLE_DOCUMENTS } from './lib/workspace.js';

const options = program
  .description('Measures the peak memory of ingest.')
  .option('--files <n>', 'files in the small corpus; the large one has ten times as many', positiveInteger, 10_000)
  .option('--documents <dir>', 'real documents', SAMPLE_DOCUMENTS)
  .option('--embedding <model>', "the model for the real documents (default: ingest's own choice)")
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

const documents = resolve(options.documents);
const workspace = createWorkspace();
const newFolder = () => mkdtempSync(join(workspace, 'folder-'));

async function ingest(name, folder, data, ...flags) {
  progress(name);
  const { seconds, peakMb, stdout } = await measure(ingestCommand(folder, data, ...flags));
  const { added, unchanged, chunks } = JSON.parse(stdout);
  return { name, added, unchanged, chunks, seconds: round(seconds, 2), peakMb: round(peakMb) };
}

const rows = [];
for (const count of [options.files, options.files * 10]) {
  const [folder, data] = [newFolder(), newFolder()];
  await writeManyFiles(folder, documents, count);
  const first = await ingest(`${count} files`, folder, data, '--no-embed');
  const second = await ingest(`${count} files, unchanged`, folder, data, '--no-embed');
  assert.deepEqual([first.added, second.unchanged], [count, count]);
  rows.push(first, second);
}
const model = options.embedding ? ['--embedding', options.embedding] : [];
rows.push(await ingest('real documents, with embeddings and OCR', documents, newFolder(), ...model));
printResult(options.json, { rows }, rows);
