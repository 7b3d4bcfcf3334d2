import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Gristmill, type SearchOptions } from '#dist/index.js';
import { temporaryFolder } from '../models/support.js';
import { writeTinyModel } from '../models/tiny-model.js';

const FILES = {
  'rye.md': '# Baking\n\nThe bread of the north is made with dark rye flour.',
  'oats.txt': 'Horses eat oats in the winter, and the north wind blows over the fields of bread wheat.',
  'mühle.txt': 'Die alten Häuser stehen neben der Mühle, und der Müller wohnt schon seit vielen Jahren dort.',
};

function folderOf(files: Record<string, string>): string {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

async function ingested(options: { embed?: boolean; embedding?: string }): Promise<Gristmill> {
  const mill = await Gristmill.open({ data: temporaryFolder(), models: temporaryFolder() });
  onTestFinished(() => mill.close());
  expect(await mill.ingest(folderOf(FILES), options)).toMatchObject({ added: 3, errors: [] });
  return mill;
}

test('searches and filters the fields that ingest fills, and refuses bad options', async () => {
  const mill = await ingested({ embed: false });
  const found = async (text: string, options: SearchOptions = {}): Promise<string[]> =>
    (await mill.search(text, options)).hits.map(({ source }) => basename(source)).sort();

  expect(await found('Haus')).toEqual(['mühle.txt']);
  expect(await found('a zebra')).toEqual([]);
  expect(await found('bread of the north')).toEqual(['oats.txt', 'rye.md']);
  expect(await found('*', { top: Number.MAX_SAFE_INTEGER })).toHaveLength(3);
  expect(await found('*', { filter: "language eq 'de'" })).toEqual(['mühle.txt']);
  for (const filter of ["created eq null and extension eq '.md'", "headings/any(h: h eq 'Baking')"]) {
    expect(await found('bread', { filter }), filter).toEqual(['rye.md']);
  }
  const { hits } = await mill.search('bread of the north', { phrase: true, highlight: true });
  expect(hits.map(({ text, highlights }) => highlights!.map(({ start, end }) => text.slice(start, end)))).toEqual([
    ['bread of the north'],
  ]);

  await expect(found(' ')).rejects.toThrow('nothing to search for');
  await expect(found('rye '.repeat(6000))).rejects.toThrow('at most 20000 characters');
  await expect(found('rye', { top: 1.5 })).rejects.toThrow('top must be a whole number');
  await expect(found('rye', { mode: 'vector' })).rejects.toThrow('has no vectors');
  await expect(found('rye', { mode: 'hybrid', phrase: true })).rejects.toThrow('A phrase search is a keyword search');
  await expect(found('rye', { index: 'other' })).rejects.toThrow('The indexes are: default');
});

test('evaluates every mode of an index with vectors', async () => {
  const embedding = join(temporaryFolder(), 'tiny');
  await writeTinyModel(embedding);
  const mill = await ingested({ embedding });
  const folder = folderOf({ queries: `1\t${FILES['oats.txt']}`, qrels: '1 0 oats 1' });
  const { modes } = await mill.evaluate({ queries: join(folder, 'queries'), qrels: join(folder, 'qrels') });
  const perfect = { ndcg: 1, recall: 1, mrr: 1 };
  expect(modes).toEqual({ keyword: perfect, vector: perfect, hybrid: perfect });
});
