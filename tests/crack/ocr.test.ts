import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { degrees } from 'pdf-lib';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { OcrReader } from '../../src/crack/ocr/reader.js';
import { cracked, pdf, photocopy, photograph } from './fixtures.js';

const ENGLISH = [
  'The miller gets up very early to look at the river,',
  'and after lunch he mends the wheel and fills the sacks.',
];
const FRENCH = [
  'Le meunier se lève très tôt pour regarder la rivière,',
  'et après le déjeuner il répare la roue du moulin.',
];
const ENGLISH_DATA = readFileSync(
  createRequire(import.meta.url).resolve('@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz'),
);

let modelsFolder: string;
let reader: OcrReader;
let notices: string[];
let requests: string[];
/** What the stand-in for the download site sends; without it, the answer is 404. */
let served: Buffer | undefined;
const site = createServer((request, response) => {
  requests.push(request.url ?? '');
  response.writeHead(served ? 200 : 404, { connection: 'close' }).end(served);
});

beforeEach(async () => {
  [notices, requests, served] = [[], [], undefined];
  await once(site.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('GRISTMILL_OCR_DATA_URL', `http://127.0.0.1:${(site.address() as AddressInfo).port}/{code}.gz`);
  modelsFolder = mkdtempSync(join(tmpdir(), 'gristmill-ocr-'));
  reader = new OcrReader({ modelsFolder, onNotice: (notice) => notices.push(notice) });
});

afterEach(async () => {
  await reader.close();
  await once(site.close(), 'close');
  rmSync(modelsFolder, { recursive: true });
});

async function scanOf(lines: string[], turn: number = 0): Promise<Uint8Array> {
  return photocopy(await pdf(({ page }) => page(14, ...lines).setRotation(degrees(turn))));
}

test.each([0, 90, 180, 270])('a scanned PDF turned by %i degrees is read without a download', async (turn) => {
  const scan = await scanOf(ENGLISH, turn);
  const bytes = await pdf(async ({ document }) => {
    const image = await document.embedPng(scan);
    const size = image.scale(72 / 300);
    document.addPage([size.width, size.height]).drawImage(image, size);
  });
  const [image] = (await cracked('a.pdf', bytes, 'forOcr')).images;
  expect(await reader.read(image.data)).toEqual({ text: ENGLISH.join(' '), language: 'en', warnings: [] });
  expect(requests).toEqual([]);
});

test('a picture yields no text', async () => {
  expect((await reader.read(photograph(900, 600))).text).toBe('');
});

test('a damaged image is rejected, and the next is read', async () => {
  const scan = await scanOf(['Flour store']);
  await expect(reader.read(scan.subarray(0, 200))).rejects.toMatchObject({ code: 'corrupt' });
  expect((await reader.read(scan)).text).toBe('Flour store');
});

test('the language is worked out, and its data downloaded once', async () => {
  served = ENGLISH_DATA;
  const scan = await scanOf(FRENCH);
  const results = await Promise.all([reader.read(scan), reader.read(scan, 'fr')]);
  expect(results).toMatchObject([
    { language: 'fr', warnings: [] },
    { language: 'fr', warnings: [] },
  ]);
  expect([requests, notices]).toEqual([['/fra.gz'], ['Downloading OCR data for French']]);
  expect(readdirSync(join(modelsFolder, 'tesseract'))).toEqual(['fra.traineddata']);
});

test('data put into the models folder is used as it is', async () => {
  mkdirSync(join(modelsFolder, 'tesseract'));
  writeFileSync(join(modelsFolder, 'tesseract', 'fra.traineddata.gz'), ENGLISH_DATA);
  expect((await reader.read(await scanOf(FRENCH))).warnings).toEqual([]);
  expect(requests).toEqual([]);
});

test.each([
  ['is refused', undefined],
  ['is cut short', ENGLISH_DATA.subarray(0, 1000)],
])('if the download %s, French is read as English with a warning that says what to do', async (_, body) => {
  served = body;
  const { text, warnings } = await reader.read(await scanOf(FRENCH));
  expect(text).toContain('Le meunier');
  expect(warnings).toEqual([expect.stringMatching(/French was read as English.*@tesseract.js-data\/fra/)]);
  expect(readdirSync(modelsFolder)).toEqual([]);
});

test('without data for another script, text that English cannot read is rejected', async () => {
  const greek = await pdf(async ({ document }) => {
    const font = await document.embedFont('Symbol');
    const line = 'ο μυλωνας ξυπνα πολυ νωρις για να ελεγξει το ποταμι';
    document.addPage([500, 200]).drawText(`${line}\n${line}\n${line}`, { font, size: 14, x: 30, y: 150 });
  });
  await expect(reader.read(photocopy(greek))).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('Greek'),
  });
  expect((await reader.read(await scanOf(ENGLISH), 'el')).text).toBe(ENGLISH.join(' '));
});
