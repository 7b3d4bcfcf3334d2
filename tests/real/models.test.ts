import { expect, test } from 'vitest';
import type { Embedder } from '../../src/definitions/model.js';
import { MULTILINGUAL_MODEL } from '../../src/models/defaults.js';
import { resolveModel } from '../../src/models/resolve.js';
import { defaultModelsFolder } from '../../src/models/settings.js';
import { dot, openForTest } from '../models/support.js';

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
