// CSV rows through Split, Conditional and Shaper into an index. docs/benchmarks.md gives the method.

import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { program } from 'commander';
import { runCommand } from './lib/gristmill.js';
import { seededDraws } from './lib/many-files.js';
import { measure } from './lib/process.js';
import { positiveInteger, printResult, progress, round } from './lib/report.js';
import { createWorkspace, SAMPLE_DOCUMENTS } from './lib/workspace.js';

const options = program
  .description('Measures the speed and memory of run on CSV files.')
  .option('--megabytes <n...>', 'the size of each file', (text, sizes = []) => [...sizes, positiveInteger(text)])
  .option('--documents <dir>', 'real documents, whose longest text fills the rows', SAMPLE_DOCUMENTS)
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

const inputs = (sources) => Object.entries(sources).map(([name, source]) => ({ name, source }));
const skill = (type, sources, output, targetName, rest) => ({
  '@odata.type': `#Microsoft.Skills.${type}`,
  inputs: inputs(sources),
  outputs: [{ name: output, targetName }],
  ...rest,
});
const field = (name, type = 'Edm.String', rest = {}) => ({ name, type, ...rest });

const DEFINITIONS = {
  datasource: { name: 'rows', type: 'folder', container: { name: '../rows' } },
  skillset: {
    name: 'rows',
    skills: [
      skill('Text.SplitSkill', { text: '/document/text' }, 'textItems', 'pages', {
        textSplitMode: 'pages',
        maximumPageLength: 300,
      }),
      skill(
        'Util.ConditionalSkill',
        { condition: "=$(/document/rating) == '5'", whenTrue: "='best'", whenFalse: "='other'" },
        'output',
        'verdict',
      ),
      skill('Util.ShaperSkill', { title: '/document/title', verdict: '/document/verdict' }, 'output', 'summary'),
    ],
  },
  index: {
    name: 'rows',
    fields: [
      field('id', 'Edm.String', { key: true }),
      field('rating', 'Edm.Int32'),
      field('date', 'Edm.DateTimeOffset'),
      field('pages', 'Collection(Edm.String)'),
      field('summary', 'Edm.ComplexType', { fields: [field('title'), field('verdict')] }),
    ],
  },
  indexer: {
    name: 'rows',
    dataSourceName: 'rows',
    skillsetName: 'rows',
    targetIndexName: 'rows',
    parameters: { configuration: { parsingMode: 'delimitedText', firstLineContainsHeaders: true } },
    outputFieldMappings: ['pages', 'summary'].map((name) => ({
      sourceFieldName: `/document/${name}`,
      targetFieldName: name,
    })),
  },
};

/** Returns the number of rows. */
function writeRows(file, megabytes) {
  const { sentence: draw } = seededDraws(resolve(options.documents));
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  writeFileSync(file, 'id,rating,date,title,text\n');
  let count = 0;
  while (statSync(file).size < megabytes * 1e6) {
    const lines = Array.from({ length: 1000 }, () => {
      const date = new Date(1.6e12 + ++count * 60_000).toISOString();
      const title = draw().split(' ').slice(0, 4).join(' ');
      return `r${count},${1 + (count % 5)},${date},${quoted(title)},${quoted(Array.from({ length: 1 + (count % 3) }, draw).join(' '))}\n`;
    });
    appendFileSync(file, lines.join(''));
  }
  return count;
}

const workspace = createWorkspace();
const rows = [];
for (const megabytes of options.megabytes ?? [30, 1000]) {
  const root = mkdtempSync(join(workspace, 'rows-'));
  for (const folder of ['definitions', 'rows']) mkdirSync(join(root, folder));
  for (const [name, definition] of Object.entries(DEFINITIONS)) {
    writeFileSync(join(root, 'definitions', `${name}.json`), JSON.stringify(definition));
  }
  progress(`${megabytes} MB`);
  const count = writeRows(join(root, 'rows', 'rows.csv'), megabytes);
  const { seconds, peakMb, stdout } = await measure(runCommand(join(root, 'definitions'), join(root, 'data')));
  assert.equal(JSON.parse(stdout).added, count);
  rows.push({
    megabytes,
    rows: count,
    seconds: round(seconds, 2),
    rowsPerSecond: round(count / seconds),
    peakMb: round(peakMb),
  });
  rmSync(root, { recursive: true });
}
printResult(options.json, { rows }, rows);
