// The accuracy and speed of Vision.ImageAnalysisSkill. docs/translation-and-images.md gives the method.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { positiveInteger, printResult, round } from '../lib/report.js';
import { LABELLED, runSkill, sampleOf } from './run-skill.js';

const options = program
  .description('Measures image tags on pictures that are named by their ImageNet class.')
  .option('--limit <n>', 'how many pictures', positiveInteger, 100)
  .option('--model <target>', 'a hub id or folder in place of the default')
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

const folder = join(LABELLED, 'imagenet');
const pictures = readdirSync(folder).filter((name) => name.endsWith('.JPEG'));
const names = sampleOf(pictures.sort(), options.limit);
const { seconds, entries } = await runSkill({
  skill: {
    '@odata.type': '#Microsoft.Skills.Vision.ImageAnalysisSkill',
    context: '/document/normalized_images/*',
    inputs: [{ name: 'image', source: '/document/normalized_images/*' }],
    outputs: [{ name: 'tags' }],
  },
  files: Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))])),
  outputs: { tags: '/document/normalized_images/*/tags/*/name' },
  configuration: { imageAction: 'generateNormalizedImages' },
  models: options.model && { 'image-tags': options.model },
});

const plain = (label) => label.toLowerCase().replace(/[^a-z]/g, '');
const answers = names.map((name) => {
  const tags = JSON.parse(entries.get(name).tags ?? '[]').map(plain);
  return { count: tags.length, place: tags.indexOf(plain(name.replace(/^n\d+_|\.JPEG$/g, ''))) };
});
const meanOf = (measure) => round(answers.reduce((sum, answer) => sum + measure(answer), 0) / answers.length, 3);
const result = {
  records: names.length,
  firstTagRight: meanOf(({ place }) => place === 0),
  anyTagRight: meanOf(({ place }) => place >= 0),
  tagsPerPicture: meanOf(({ count }) => count),
  recordsPerSecond: round(names.length / seconds, 1),
};
printResult(options.json, result, [result]);
