// How much of its allowed parallelism a web skill with 100 ms of latency is given, as its server sees it.
// Usage: node bench/skills/web.js [--json] [--seconds N] [CASE...]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { jsonOf } from '../lib/process.js';
import { createWorkspace, REPOSITORY } from '../lib/workspace.js';

const LATENCY_MS = 100;
const CASES = {
  'rows-1': { batchSize: 1, degreeOfParallelism: 10, source: 'rows' },
  'rows-10': { batchSize: 10, degreeOfParallelism: 10, source: 'rows' },
  'rows-100': { batchSize: 100, degreeOfParallelism: 5, source: 'rows' },
  'rows-1000': { batchSize: 1000, degreeOfParallelism: 1, source: 'rows' },
  'files-1': { batchSize: 1, degreeOfParallelism: 5, source: 'files' },
  'files-10': { batchSize: 10, degreeOfParallelism: 5, source: 'files' },
};

const options = { json: { type: 'boolean' }, seconds: { type: 'string', default: '10' } };
const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
const workspace = createWorkspace();

function writeDocuments(folder, source, count) {
  const texts = Array.from({ length: count }, (_, at) => `Review ${at} says that room ${at % 97} was quiet and clean.`);
  if (source === 'files') for (const [at, text] of texts.entries()) writeFileSync(join(folder, `${at}.txt`), text);
  else writeFileSync(join(folder, 'rows.csv'), `id,content\n${texts.map((text, at) => `${at},${text}\n`).join('')}`);
}

function definitionsOf({ source, ...limits }, uri) {
  const skill = {
    '@odata.type': '#Microsoft.Skills.Custom.WebApiSkill',
    uri,
    ...limits,
    inputs: [{ name: 'text', source: '/document/content' }],
    outputs: [{ name: 'length' }],
  };
  const fields = [
    { name: 'id', type: 'Edm.String', key: true },
    { name: 'content', type: 'Edm.String' },
    { name: 'length', type: 'Edm.Int32' },
  ];
  return {
    datasource: { name: 'docs', type: 'azureblob', container: { name: 'docs' } },
    skillset: { name: 'web', skills: [skill] },
    index: { name: 'docs', fields },
    indexer: {
      name: 'docs',
      dataSourceName: 'docs',
      skillsetName: 'web',
      targetIndexName: 'docs',
      parameters: {
        configuration: source === 'rows' ? { parsingMode: 'delimitedText', firstLineContainsHeaders: true } : {},
      },
      outputFieldMappings: [{ sourceFieldName: '/document/length', targetFieldName: 'length' }],
    },
  };
}

async function measure(name) {
  if (!CASES[name]) throw new Error(`The cases are ${Object.keys(CASES).join(', ')}`);
  const { batchSize, degreeOfParallelism, source } = CASES[name];
  const documents = batchSize * degreeOfParallelism * Math.ceil((Number(flags.seconds) * 1000) / LATENCY_MS);
  const [docs, definitions, data] = ['docs', 'definitions', 'data'].map((part) => join(workspace, name, part));
  for (const folder of [docs, definitions]) mkdirSync(folder, { recursive: true });
  writeDocuments(docs, source, documents);
  const server = fork(join(import.meta.dirname, 'web-server.js'), [String(LATENCY_MS)]);
  try {
    const [uri] = await once(server, 'message');
    for (const [kind, definition] of Object.entries(definitionsOf(CASES[name], uri))) {
      writeFileSync(join(definitions, `${kind}.json`), JSON.stringify(definition));
    }
    const args = [
      join(REPOSITORY, 'dist/cli/main.js'),
      'run',
      definitions,
      '--mount',
      `docs=${docs}`,
      '--data',
      data,
      '--json',
    ];
    const { added } = await jsonOf({ file: process.execPath, args });
    server.send('report');
    const [{ records, calls, peak, mean }] = await once(server, 'message');
    if (added !== documents || records !== documents)
      throw new Error(`${added} of ${documents} were indexed, and ${records} sent`);
    const rounded = (value) => Number(value.toFixed(3));
    const use = { peak, mean: rounded(mean), share: rounded(mean / degreeOfParallelism) };
    return { name, batchSize, degreeOfParallelism, documents, meanBatch: rounded(records / calls), ...use };
  } finally {
    server.kill();
  }
}

const results = [];
for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) results.push(await measure(name));
if (flags.json) console.log(JSON.stringify({ latencyMs: LATENCY_MS, results }, null, 2));
else console.table(results);
