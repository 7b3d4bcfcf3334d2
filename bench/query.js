// The time of a keyword question in a warm process. docs/benchmarks.md gives the method.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { Gristmill } from '../dist/index.js';
import { debianText } from './lib/debian-text.js';
import { ingestCommand } from './lib/gristmill.js';
import { jsonOf } from './lib/process.js';
import { positiveInteger, printResult, progress, quantile, round } from './lib/report.js';
import { createWorkspace } from './lib/workspace.js';

const options = program
  .description('Times keyword questions on a large index of real text.')
  .option('--documents <dir>', "the text to index (default: Debian's linux-doc, python3-doc and dict-gcide)")
  .option('--questions <file>', 'one question a line', join(import.meta.dirname, 'questions.txt'))
  .option('--runs <n>', 'timed passes over the questions', positiveInteger, 10)
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

const questions = readFileSync(options.questions, 'utf8').split('\n').filter(Boolean);
const workspace = createWorkspace();
const data = join(workspace, 'data');
const folder = options.documents ? resolve(options.documents) : debianText(workspace);
progress(`Indexing ${folder}`);
const job = await jsonOf(ingestCommand(folder, data, '--no-embed'));
const mill = await Gristmill.open({ data });

async function askAll() {
  const milliseconds = [];
  for (const question of questions) {
    const started = performance.now();
    const { hits } = await mill.search(question, { mode: 'keyword' });
    milliseconds.push(performance.now() - started);
    assert(hits.length > 0, `Nothing was found for: ${question}`);
  }
  return milliseconds;
}

function summarize(name, milliseconds) {
  const at = (share) => round(quantile(milliseconds, share), 2);
  return { name, chunks: job.chunks, questions: milliseconds.length, medianMs: at(0.5), p95Ms: at(0.95) };
}

const first = await askAll();
const warm = [];
for (let pass = 0; pass < options.runs; pass++) warm.push(...(await askAll()));
await mill.close();
const rows = [summarize('first pass', first), summarize('warm', warm)];
printResult(options.json, { rows, ingestSeconds: job.seconds }, rows);
