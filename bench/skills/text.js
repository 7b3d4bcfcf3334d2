// Accuracy and speed of the text skills on public labelled sets. docs/text-skills.md describes the files.
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { Gristmill } from '#dist/index.js';
import { positiveInteger, printResult, progress, round } from '../lib/report.js';
import { createWorkspace, SAMPLE_DOCUMENTS } from '../lib/workspace.js';
import { SETS } from './text-sets.js';

const options = program
  .option('--limit <count>', 'records from each set', positiveInteger)
  .addOption(new Option('--only <sets...>').choices(Object.keys(SETS)).default(Object.keys(SETS)))
  .addOption(new Option('--part <part>', 'dev is for tuning').choices(['test', 'dev']).default('test'))
  .option('--model <NAME=TARGET...>', 'as for `gristmill run`', [])
  .option('--json')
  .parse()
  .opts();

const workspace = createWorkspace();

/** The same records every time: those whose digests come first. */
function sampleOf({ file, limit, prepare = (text) => text }) {
  const lines = readFileSync(join(SAMPLE_DOCUMENTS, `../labelled/${file}.${options.part}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines
    .map((line) => ({ line, digest: createHash('sha256').update(line).digest('hex') }))
    .sort((a, b) => a.digest.localeCompare(b.digest))
    .slice(0, options.limit ?? limit)
    .map(({ line }) => JSON.parse(line))
    .map((row) => ({ ...row, text: prepare(row.text) }));
}

/** A Shaper gathers the skill's outputs, which the index keeps as JSON text. */
function definitionsOf({ skill, parameters, outputs }) {
  const skills = [
    {
      '@odata.type': `#Microsoft.Skills.Text.${skill}`,
      name: 'measured',
      ...parameters,
      inputs: [{ name: 'text', source: '/document/text' }],
      outputs: outputs.map((name) => ({ name })),
    },
    {
      '@odata.type': '#Microsoft.Skills.Util.ShaperSkill',
      inputs: outputs.map((name) => ({ name, source: `/document/${name}` })),
      outputs: [{ name: 'output' }],
    },
  ];
  const fields = [
    { name: 'id', type: 'Edm.String', key: true },
    { name: 'got', type: 'Edm.String', searchable: false, filterable: false, sortable: false, facetable: false },
  ];
  return {
    datasource: { name: 'rows', type: 'azureblob', container: { name: 'rows' } },
    skillset: { name: 'skills', skills },
    index: { name: 'results', fields },
    indexer: {
      name: 'indexer',
      dataSourceName: 'rows',
      skillsetName: 'skills',
      targetIndexName: 'results',
      parameters: { configuration: { parsingMode: 'jsonLines' } },
      outputFieldMappings: [{ sourceFieldName: '/document/output', targetFieldName: 'got' }],
    },
  };
}

async function runSkill(set, texts) {
  const folder = mkdtempSync(join(workspace, 'run-'));
  const [definitions, rows] = [join(folder, 'definitions'), join(folder, 'rows')];
  for (const path of [definitions, rows]) mkdirSync(path);
  for (const [name, definition] of Object.entries(definitionsOf(set))) {
    writeFileSync(join(definitions, `${name}.json`), JSON.stringify(definition));
  }
  writeFileSync(join(rows, 'rows.jsonl'), texts.map((text, id) => JSON.stringify({ id: String(id), text })).join('\n'));
  const mill = await Gristmill.open({ data: join(folder, 'data') });
  try {
    const models = Object.fromEntries(options.model.map((choice) => choice.split('=')));
    const report = await mill.run(definitions, { mounts: { rows }, models });
    if (report.status !== 'succeeded') throw new Error(report.errors[0]?.message);
    const { hits } = await mill.search('*', { index: 'results', top: texts.length });
    return {
      seconds: report.seconds,
      outputs: new Map(hits.map(({ fields }) => [Number(fields.id), JSON.parse(fields.got)])),
    };
  } finally {
    await mill.close();
  }
}

const sets = {};
for (const name of options.only) {
  progress(name);
  const set = SETS[name];
  const rows = sampleOf(set);
  const texts = rows.map(({ text }) => text);
  // Keeps a model's download and build out of the time. Starting its processes is in it.
  await runSkill(set, texts.slice(0, 1));
  const { seconds, outputs } = await runSkill(set, texts);
  const scores = set.score(rows.map((row, id) => ({ ...row, got: outputs.get(id) ?? {} })));
  sets[name] = {
    records: rows.length,
    'characters each': round(texts.join('').length / rows.length),
    'records/s': round(rows.length / seconds, 1),
    ...Object.fromEntries(Object.entries(scores).map(([measure, value]) => [measure, round(value, 3)])),
  };
}
printResult(options.json, { sets }, ...Object.entries(sets).map(([name, figures]) => ({ [name]: figures })));
