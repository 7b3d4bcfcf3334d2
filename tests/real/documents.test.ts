import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { Cracker } from '../../src/crack/cracker.js';
import { OcrReader } from '../../src/crack/ocr/reader.js';

const folder = join(process.env.GRISTMILL_SAMPLES ?? '../shared/samples', 'documents');
const expected: Record<string, { contains: string[]; needsOcr: boolean }> = JSON.parse(
  readFileSync(join(folder, 'expected.json'), 'utf8'),
);

// The samples need English only, so any attempt to download other data fails without a connection.
vi.stubEnv('GRISTMILL_OCR_DATA_URL', 'data:,');
const modelsFolder = mkdtempSync(join(tmpdir(), 'gristmill-ocr-'));
const cracker = new Cracker();
const ocr = new OcrReader({ modelsFolder });

afterAll(async () => {
  await Promise.all([cracker.close(), ocr.close()]);
  rmSync(modelsFolder, { recursive: true });
});

function crackSample(name: string) {
  return cracker.crack({ name, bytes: readFileSync(join(folder, name)), images: 'forOcr' });
}

function normalized(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
}

test.each(Object.entries(expected))('%s yields its phrases', async (name, { contains, needsOcr }) => {
  const document = await crackSample(name);
  const readings = await Promise.all(document.images.map(({ data }) => ocr.read(data, document.language)));
  const text = normalized([document.content, ...readings.map((reading) => reading.text)].join('\n'));

  expect(contains.filter((phrase) => !text.includes(normalized(phrase)))).toEqual([]);
  expect(document.needsOcr).toBe(needsOcr);
  expect(document.headings.filter(({ offset, text }) => !document.content.startsWith(text, offset))).toEqual([]);
});

test.each([
  ['arabic.pdf', ['ar']],
  ['korean-report.pdf', ['ko']],
  ['health-plan-details.pdf', ['en']],
  ['annual-report.html', ['en']],
  ['two-sheets.xlsx', []],
])('%s is in %j', async (name, languages) => {
  expect((await crackSample(name)).languageRuns.map(({ language }) => language)).toEqual(languages);
});

test.each([
  ['slides-with-notes.pptx', 'Final notes on the third slide', 3],
  ['two-sheets.xlsx', 'affc7dad-52dc-4b98-9b5d-51e65d8a8ad0', 2],
  ['legacy-excel.xls', 'Bagpipes are awesome', 1],
  ['legacy-slides.ppt', 'Here is some text in a text box', 1],
])('%s has "%s" on page %i', async (name, phrase, number) => {
  const { content, pages } = await crackSample(name);
  expect(pages.findLast(({ offset }) => offset <= content.indexOf(phrase))?.number).toBe(number);
});
