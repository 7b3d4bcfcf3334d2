// The default pipeline with the real models, on real documents and a public test collection.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Gristmill } from '../../src/index.js';
import { ENGLISH_MODEL, MULTILINGUAL_MODEL } from '../../src/models/defaults.js';
import { temporaryFolder } from '../models/support.js';
import { Workbench } from '../sync/workbench.js';

const samples = realpathSync(process.env.GRISTMILL_SAMPLES ?? '../shared/samples');
const documents = join(samples, 'documents');
const cranfield = join(samples, 'retrieval/cranfield');

/** Unlike a workbench, it shares the user's models folder, so that nothing is downloaded twice. */
async function openMill(): Promise<Gristmill> {
  const mill = await Gristmill.open({ data: temporaryFolder() });
  onTestFinished(() => mill.close());
  return mill;
}

function normalized(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
}

test('no sample document fails, and 97% of their phrases are whole in a chunk', async () => {
  const mill = await openMill();
  expect(await mill.ingest(documents, { embed: false })).toMatchObject({ failed: 0, skipped: 0, errors: [] });
  const { hits } = await mill.search('*', { top: 100_000 });
  const expected: Record<string, { contains: string[] }> = JSON.parse(
    readFileSync(join(documents, 'expected.json'), 'utf8'),
  );
  const phrases = Object.entries(expected).flatMap(([name, { contains }]) => {
    const chunks = hits.filter(({ source }) => basename(source) === name).map(({ text }) => normalized(text));
    return contains.map((phrase) => ({
      name,
      phrase,
      found: chunks.some((text) => text.includes(normalized(phrase))),
    }));
  });
  const missing = phrases.filter(({ found }) => !found);
  console.log(`${phrases.length - missing.length} of ${phrases.length} phrases reach the index`, missing);
  expect(missing.length / phrases.length).toBeLessThanOrEqual(0.03);
});

test('a mixed folder gets the multilingual model, and an English question finds a French passage', async () => {
  const mill = await openMill();
  const names = ['french-olap.pdf', 'ducks.md', 'benefit-options.pdf', 'handbook-one-page.docx'];
  const { warnings } = await mill.ingest(names.map((name) => join(documents, name)));
  expect(warnings).toMatchObject([{ message: expect.stringContaining(MULTILINGUAL_MODEL) }]);
  const { hits } = await mill.search('How are the data of a warehouse analysed along several dimensions?');
  expect(hits[0].fields).toMatchObject({ name: 'french-olap.pdf', language: 'fr' });
});

test('an English folder gets the English model, and a question finds its file and page', async () => {
  const mill = await openMill();
  await mill.ingest(['employee-handbook.pdf', 'benefit-options.pdf', 'ducks.md'].map((name) => join(documents, name)));
  expect((await mill.status()).indexes).toMatchObject([{ model: ENGLISH_MODEL }]);
  const answer = { source: join(documents, 'employee-handbook.pdf'), page: 4 };
  expect((await mill.search('How often are performance reviews held?')).hits[0]).toMatchObject(answer);
  expect((await mill.search('How often will my work be assessed?', { mode: 'vector' })).hits[0]).toMatchObject(answer);
});

test('on Cranfield, keyword search reaches 0.375, hybrid beats its parts, and int8 is within 0.01 of fp32', async () => {
  const abstracts = readFileSync(join(cranfield, 'corpus.jsonl'), 'utf8').trim().split('\n');
  const files = abstracts.map((line) => JSON.parse(line)).map(({ id, text }) => [`${id}.txt`, text]);
  const { docs } = await Workbench.open(Object.fromEntries(files));
  const mill = await openMill();

  async function scoresWith(index: string, embedding: string) {
    expect((await mill.ingest(docs, { index, embedding })).errors).toEqual([]);
    const collection = { queries: join(cranfield, 'queries.jsonl'), qrels: join(cranfield, 'qrels.tsv') };
    const { modes } = await mill.evaluate({ index, ...collection });
    console.log(embedding, modes);
    return Object.fromEntries(Object.entries(modes).map(([mode, { ndcg }]) => [mode, ndcg]));
  }
  const int8 = await scoresWith('int8', ENGLISH_MODEL);
  const fp32 = await scoresWith('fp32', `${ENGLISH_MODEL}#fp32`);
  expect(int8.keyword).toBeGreaterThanOrEqual(0.375);
  expect(int8.hybrid).toBeGreaterThan(Math.max(int8.keyword, int8.vector));
  for (const mode of ['vector', 'hybrid']) expect(int8[mode]).toBeGreaterThan(fp32[mode] - 0.01);
});
