import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Embedder } from '../../src/definitions/model.js';
import { ENGLISH_MODEL, MULTILINGUAL_MODEL } from '../../src/models/defaults.js';
import { resolveModel } from '../../src/models/resolve.js';
import { defaultModelsFolder } from '../../src/models/settings.js';
import { dot, openForTest } from '../models/support.js';

const cranfield = join(process.env.GRISTMILL_SAMPLES ?? '../shared/samples', 'retrieval/cranfield');
const settings = { modelsFolder: defaultModelsFolder() };

async function open(reference: string): Promise<Embedder> {
  return openForTest(await resolveModel(reference, settings), settings);
}

test('the built graph agrees with an independent export of the same weights', async () => {
  const texts = [
    'Why do wings stall?',
    'Invoices are payable within 30 days.',
    'The boundary layer thickens. '.repeat(80),
  ];
  const expected = await (await open('Xenova/all-MiniLM-L6-v2#fp32')).embed(texts, 'document');
  for (const [reference, least] of [
    ['sentence-transformers/all-MiniLM-L6-v2#fp32', 0.99999],
    ['sentence-transformers/all-MiniLM-L6-v2', 0.98],
  ] as const) {
    const vectors = await (await open(reference)).embed(texts, 'document');
    for (const [i, vector] of vectors.entries()) expect(dot(vector, expected[i])).toBeGreaterThan(least);
  }
});

test('an English question finds its answer in other languages', async () => {
  const embedder = await open(MULTILINGUAL_MODEL);
  const [question] = await embedder.embed(['When must the invoice be paid?'], 'query');
  const scoresOf = async (texts: string[]) => (await embedder.embed(texts, 'document')).map((v) => dot(v, question));
  const answers = await scoresOf(['La facture est payable sous trente jours.', '請求書は30日以内にお支払いください。']);
  const others = await scoresOf(['Le chat dort sur le canapé.', 'When must the garden be watered?']);
  expect(Math.min(...answers)).toBeGreaterThan(Math.max(...others));
});

test.skipIf(!existsSync(cranfield))('on Cranfield, int8 is within 0.01 nDCG@10 of fp32', async () => {
  const reference = process.env.GRISTMILL_TEST_MODEL ?? ENGLISH_MODEL;
  const int8 = await cranfieldScore(await open(reference));
  const fp32 = await cranfieldScore(await open(`${reference}#fp32`));
  console.log(`${reference}: nDCG@10 is ${int8.toFixed(4)} at int8 and ${fp32.toFixed(4)} at fp32`);
  expect(int8).toBeGreaterThan(0.25);
  expect(int8).toBeGreaterThan(fp32 - 0.01);
});

/** One vector per abstract, so that the score is the model's and not the chunker's. */
async function cranfieldScore(embedder: Embedder): Promise<number> {
  const linesOf = (file: string) => readFileSync(join(cranfield, file), 'utf8').trim().split('\n');
  async function embedded(file: string, role: 'document' | 'query') {
    const rows: { id: string; text: string }[] = linesOf(file).map((line) => JSON.parse(line));
    const vectors = await embedder.embed(
      rows.map(({ text }) => text),
      role,
    );
    return rows.map(({ id }, i) => ({ id, vector: vectors[i] }));
  }
  const documents = await embedded('corpus.jsonl', 'document');
  const queries = await embedded('queries.jsonl', 'query');
  const judgements = linesOf('qrels.tsv').map((line) => line.split('\t'));
  const gain = (hits: boolean[]) => hits.slice(0, 10).reduce((sum, hit, i) => sum + Number(hit) / Math.log2(i + 2), 0);

  const scores = queries.map((query) => {
    const relevant = judgements.filter(([id, , grade]) => id === query.id && Number(grade) > 0).map(([, id]) => id);
    const ranked = documents
      .map(({ id, vector }) => ({ id, score: dot(vector, query.vector) }))
      .sort((a, b) => b.score - a.score);
    return gain(ranked.map(({ id }) => relevant.includes(id))) / gain(relevant.map(() => true));
  });
  return scores.reduce((sum, score) => sum + score) / scores.length;
}
