import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { describe, expect, onTestFinished, test } from 'vitest';
import { boxAround } from '../../src/crack/extraction.js';
import { pdf, photocopy, photograph } from '../crack/fixtures.js';
import { type Overrides, Project, skill } from '../support/definitions.js';

const LINES = [
  'The miller gets up very early to look at the river,',
  'and after lunch he mends the wheel and fills the sacks.',
];
const scan = async () => photocopy(await pdf(({ page }) => page(...LINES)));

/** Runs the skills, and gives what is at each path of each document. */
async function enrich(overrides: Overrides, paths: string[], files: Record<string, string | Uint8Array>) {
  const name = `f${paths.length}`;
  const inputs = Object.fromEntries(paths.map((path, index) => [`${index}`, `/document/${path}`]));
  const skills = [...(overrides.skills ?? []), skill('Util.ShaperSkill', inputs, { output: name })];
  const project = await Project.open(
    { ...overrides, skills, fields: { found: 'Edm.String' }, outputs: { found: `/document/${name}` } },
    files,
  );
  const job = await project.run();
  const found: any[][] = (await project.entries()).map((entry) => Object.values(JSON.parse(entry.found)));
  return { project, job, found };
}

function polygonBoxes(polygons: string) {
  return JSON.parse(polygons).map(boxAround);
}

const near = (value: number) => expect.closeTo(value, 1);

describe('OCR', () => {
  const context = '/document/normalized_images/*';
  const configuration = { imageAction: 'generateNormalizedImages' };
  const ocr = (rest: object = {}) =>
    skill(
      'Vision.OcrSkill',
      { image: context },
      { text: 'text', layoutText: 'layout' },
      { name: 'ocr', context, ...rest },
    );

  test('text is merged where its picture was, and a moved picture is not read again', async () => {
    const inputs = { text: '/document/content', itemsToInsert: `${context}/text`, offsets: `${context}/contentOffset` };
    const skills = [ocr({ lineEnding: 'LineFeed' }), skill('Text.MergeSkill', inputs, { mergedText: 'merged' })];
    const picture = await scan();
    const book = (opening: string) =>
      pdf(async ({ document, page }) => {
        page(opening).drawImage(await document.embedPng(picture), { width: 200, height: 120 });
        page('The end').drawImage(await document.embedPng(photograph()), { width: 40, height: 30 });
      });
    const { project, found } = await enrich({ skills, configuration }, ['merged'], { 'a.pdf': await book('Start') });
    expect(found).toEqual([[`Start ${LINES.join('\n')} \n\nThe end  `]]);
    project.write({ 'a.pdf': await book('A longer start') });
    expect((await project.run()).skills.ocr).toMatchObject({ ran: 0, cached: 2 });
  });

  test.each([4, 90, 180])('boxes lie on the words of a picture turned by %i degrees', async (degrees) => {
    const canvas = createCanvas(2000, 2000);
    const drawing = canvas.getContext('2d');
    drawing.translate(1000, 1000);
    drawing.rotate((degrees * Math.PI) / 180);
    drawing.drawImage(await loadImage(Buffer.from(await scan())), -700, -400);
    const files = { 'a.png': canvas.encodeSync('png') };
    const { found } = await enrich({ skills: [ocr()], configuration }, ['normalized_images/0/layout'], files);
    const [[{ language, text, lines, words }]] = found;
    expect([language, text, lines.length, words[0].text]).toEqual(['en', LINES.join(' '), 2, 'The']);
    // The top left of the first letter, which is 30 by 26 points into the page.
    const [x, y] = [(30 * 300) / 72 - 700, (26.4 * 300) / 72 - 400];
    const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
    const distance = (corner: any) =>
      Math.hypot(corner.x - 1000 - x * cos + y * sin, corner.y - 1000 - x * sin - y * cos);
    expect(Math.min(...words[0].boundingBox.map(distance))).toBeLessThan(8);
  });
});

describe('document extraction', () => {
  const outputs = { content: 'text', normalized_images: 'pictures' };
  const extraction = (rest: object = {}) =>
    skill('Util.DocumentExtractionSkill', { file_data: '/document/file' }, outputs, rest);
  const configuration = { parsingMode: 'jsonLines' };
  const records = (...files: object[]) => ({
    'a.jsonl': files.map((file, id) => JSON.stringify({ id: `${id}`, file: { $type: 'file', ...file } })).join('\n'),
  });

  test('tells a nameless file by its content', async () => {
    const bytes = await pdf(async ({ document, page }) => page('Rye').drawImage(await document.embedPng(photograph())));
    const skills = [extraction({ configuration: { imageAction: 'generateNormalizedImages' } })];
    const files = records({ data: Buffer.from(bytes).toString('base64') }, { data: btoa('hello') });
    expect((await enrich({ skills, configuration }, ['text', 'pictures'], files)).found).toMatchObject([
      ['Rye', [{ width: 40, pageNumber: 1, page_number: 1 }]],
      ['hello', []],
    ]);
  });

  test('fetches a URL with its token, and keeps the token out of failures', async () => {
    const server = createServer((request, response) => {
      if (request.url?.startsWith('/huge')) response.writeHead(200, { 'content-length': 2 ** 30 }).write('x');
      else response.writeHead(request.url === '/a.html?sig=made-up' ? 200 : 403).end('<p>Spelt');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const urls = [`${site}/a.html`, `${site}/b.html`, `${site}/huge`, 'data:,text'];
    const files = records(...urls.map((url) => ({ url, sasToken: '?sig=made-up' })), { data: 'not base64!' });
    const { job, found } = await enrich({ skills: [extraction()], configuration }, ['text'], files);
    expect(found).toEqual([['Spelt']]);
    const errors = JSON.stringify(job.errors);
    for (const cause of ['status 403', 'limit of 256 MB', 'must start with http', 'not base64'])
      expect(errors).toContain(cause);
    expect(errors).not.toContain('made-up');
  });
});

describe('layout', () => {
  const configuration = { allowSkillsetToReadFileData: true };
  const layout = (outputs: Record<string, string>, rest: object) => [
    skill('Util.DocumentIntelligenceLayoutSkill', { file_data: '/document/file_data' }, outputs, rest),
  ];
  const chunked = layout(
    { text_sections: 'chunks', normalized_images: 'pictures' },
    {
      outputFormat: 'text',
      extractionOptions: ['images', 'locationMetadata'],
      chunkingProperties: { maximumLength: 300 },
    },
  );
  const HTML = '<h1>Mill</h1><h2>Wheel</h2><p>It turns.<h3>Paddles</h3><p>Oak.<h1>Grain</h1><p>Rye.';

  test('gives Markdown sections by heading', async () => {
    const skills = layout({ markdown_document: 'parts' }, { markdownHeaderDepth: 'h2' });
    const [[parts]] = (await enrich({ skills, configuration }, ['parts'], { 'a.html': HTML })).found;
    expect(parts).toEqual([
      { content: 'It turns.\n\n### Paddles\n\nOak.', sections: { h1: 'Mill', h2: 'Wheel' }, ordinal_position: 0 },
      { content: 'Rye.', sections: { h1: 'Grain', h2: '' }, ordinal_position: 1 },
    ]);
  });

  test('gives chunks within pages, in their places, and reads a scanned page', async () => {
    const sentences = Array.from(
      { length: 8 },
      (_, index) => `Sack number ${index} holds rye from the field by the river.`,
    );
    const bytes = await pdf(async ({ document, page }) => {
      page(...sentences);
      page().drawImage(await document.embedPng(await scan()), { width: 500, height: 300 });
    });
    const [[chunks, pictures]] = (
      await enrich({ skills: chunked, configuration }, ['chunks', 'pictures'], { 'a.pdf': bytes })
    ).found;
    expect(chunks).toMatchObject([
      { content: sentences.slice(0, 5).join(' '), locationMetadata: { pageNumber: 1, ordinalPosition: 0 } },
      { content: sentences.slice(5).join(' '), locationMetadata: { pageNumber: 1, ordinalPosition: 1 } },
      { content: LINES.join(' '), locationMetadata: { pageNumber: 2, ordinalPosition: 2 } },
    ]);
    const around = (first: number, last: number) => [
      { left: near(30 / 72), top: near((12 + first * 14.3) / 72), bottom: near((22 + last * 14.3) / 72) },
    ];
    const boxes = chunks.map((chunk: any) => polygonBoxes(chunk.locationMetadata.boundingPolygons));
    expect(boxes).toMatchObject([around(1, 5), around(6, 8), around(1, 2)]);
    expect(pictures).toMatchObject([{ locationMetadata: { pageNumber: 2, ordinalPosition: 0 } }]);
    expect(polygonBoxes(pictures[0].locationMetadata.boundingPolygons)).toMatchObject([{ right: near(500 / 72) }]);
  });

  test('gives no polygons for a format without positions', async () => {
    const [[chunks]] = (await enrich({ skills: chunked, configuration }, ['chunks'], { 'a.html': HTML })).found;
    expect(chunks.map((chunk: any) => chunk.locationMetadata)).toEqual([{ pageNumber: 1, ordinalPosition: 0 }]);
  });
});
