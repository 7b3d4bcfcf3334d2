// The accuracy and speed of Text.TranslationSkill on NTREX. docs/translation-and-images.md gives the method.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { positiveInteger, printResult, progress, round } from '../lib/report.js';
import { LABELLED, runSkill, sampleOf } from './run-skill.js';

const options = program
  .description('Measures the translation skill on news sentences.')
  .option('--pairs <pair...>', 'the languages, from and into', ['fr-en', 'es-en'])
  .option('--limit <n>', 'sentences for each pair', positiveInteger, 30)
  .option('--model <target>', 'a hub id or folder in place of the defaults')
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

function sentencesIn(language) {
  const text = readFileSync(join(LABELLED, 'ntrex', `${language}.txt`), 'utf8');
  return sampleOf(text.trimEnd().split(/\r?\n/), options.limit);
}

function gramsOf(text, length) {
  const characters = [...text.replace(/\s/g, '')];
  return characters.slice(length - 1).map((_, start) => characters.slice(start, start + length).join(''));
}

/** The F-score of character n-grams up to 6 over the whole sample, in which recall counts twice as much. */
function chrF(translations, references) {
  let [precision, recall] = [0, 0];
  for (let length = 1; length <= 6; length++) {
    let [shared, given, wanted] = [0, 0, 0];
    references.forEach((reference, line) => {
      const unmatched = gramsOf(reference, length);
      wanted += unmatched.length;
      for (const gram of gramsOf(translations[line], length)) {
        given++;
        if (unmatched.includes(gram)) shared += unmatched.splice(unmatched.indexOf(gram), 1).length;
      }
    });
    precision += shared / given / 6;
    recall += shared / wanted / 6;
  }
  return round((100 * 5 * precision * recall) / (4 * precision + recall) || 0, 1);
}

const results = [];
for (const pair of options.pairs) {
  const [from, to] = pair.split('-');
  const [sources, references] = [from, to].map(sentencesIn);
  const { seconds, warnings, entries } = await runSkill({
    skill: {
      '@odata.type': '#Microsoft.Skills.Text.TranslationSkill',
      defaultFromLanguageCode: from,
      defaultToLanguageCode: to,
      inputs: [{ name: 'text', source: '/document/content' }],
      outputs: [{ name: 'translatedText' }],
    },
    files: Object.fromEntries(sources.map((text, line) => [`${line}.txt`, text])),
    outputs: { translation: '/document/translatedText' },
    configuration: { parsingMode: 'text' },
    models: options.model && { [`translation:${pair}`]: options.model },
  });
  for (const message of new Set(warnings.map((warning) => warning.message))) progress(message);
  const translations = sources.map((_, line) => entries.get(`${line}.txt`).translation ?? '');
  results.push({
    pair,
    records: sources.length,
    chrF: chrF(translations, references),
    chrFUntranslated: chrF(sources, references),
    recordsPerSecond: round(sources.length / seconds, 1),
  });
}
printResult(options.json, { results }, results);
