import { createCanvas } from '@napi-rs/canvas';
import { clip, degrees, endPath, rectangle } from 'pdf-lib';
import UTIF from 'utif2';
import { afterAll, describe, expect, test } from 'vitest';
import { Cracker } from '../../src/crack/cracker.js';
import { decodePixels } from '../../src/crack/images/pixels.js';
import { parseOne } from '../../src/crack/parsing/parse.js';
import type { ParsingSettings } from '../../src/definitions/indexer.js';
import { compound, docx, pdf, photograph, wordParagraph, zip } from '../crack/fixtures.js';

const cracker = new Cracker();
afterAll(() => cracker.close());

const IMAGES = { imageAction: 'generateNormalizedImages' } as const;

async function parsed(name: string, content: string | Uint8Array, settings: ParsingSettings = {}): Promise<any> {
  const { values, warnings } = await parseOne(settings, { name, bytes: Buffer.from(content) }, cracker);
  return { ...values, warnings };
}

/** Twice as wide as high: red at the top left, blue at the top right, and see-through below. */
function flag() {
  const canvas = createCanvas(200, 100);
  const context = canvas.getContext('2d');
  for (const [index, color] of ['red', 'blue'].entries()) {
    context.fillStyle = color;
    context.fillRect(index * 100, 0, 100, 50);
  }
  return canvas;
}

/** The colours of an image's quarters, in reading order. */
async function quarters({ data }: { data: string }): Promise<string> {
  const pixels = await decodePixels(Buffer.from(data, 'base64'), { width: 6, height: 6 });
  const names: Record<string, string> = { '100': 'red', '001': 'blue', '111': 'white', '000': 'black' };
  return [0, 5, 30, 35]
    .map(
      (at) =>
        names[
          pixels
            .slice(at * 3, at * 3 + 3)
            .map((shade) => shade >> 7)
            .join('')
        ],
    )
    .join(' ');
}

test('gives text and metadata by format', async () => {
  const word = docx(wordParagraph('Rye and spelt'));
  expect(await parsed('a.docx', word)).toMatchObject({ content: 'Rye and spelt', metadata_word_count: 3 });
  expect(await parsed('a.html', '<title>Mill</title><p>Mühle')).toMatchObject({
    content: expect.stringMatching(/Mühle$/),
    metadata_title: 'Mill',
    metadata_content_type: 'text/html',
    metadata_content_encoding: 'UTF-8',
  });
  expect(await parsed('a.docx', word, { dataToExtract: 'allMetadata' })).not.toHaveProperty('content');
  expect((await parsed('a.md', '# **Mill**')).content).toBe('# **Mill**');
  expect((await parsed('a.html', '<p>a\r\n', { parsingMode: 'text' })).content).toBe('<p>a\r\n');
  expect((await parsed('a.txt', Buffer.from([0xd1]), { encoding: 'koi8-r' })).content).toBe('я');
});

test('a page is read in the encoding that it declares', async () => {
  const page = Buffer.from('<meta charset="windows-1251"><p>\xff', 'latin1');
  expect(await parsed('a.html', page)).toMatchObject({ content: 'я', warnings: [] });
});

test('a file without text is a document, and an unreadable one is refused by cause', async () => {
  expect(await parsed('a.pdf', '')).toMatchObject({ content: '' });
  expect(await parsed('a.png', photograph())).toMatchObject({ content: '', warnings: [] });
  const blank = await parsed('a.pdf', await pdf(({ page }) => page()), IMAGES);
  expect(blank).toMatchObject({ content: '', metadata_page_count: 1, normalized_images: [] });
  await expect(parsed('a.exe', 'MZ')).rejects.toMatchObject({ code: 'unsupported' });
  await expect(parsed('a.pdf', '%PDF-1.4')).rejects.toMatchObject({ code: 'corrupt' });
  await expect(parsed('a.png', photograph().subarray(0, 30), IMAGES)).rejects.toMatchObject({ code: 'corrupt' });
  const locked = compound({ EncryptedPackage: new Uint8Array(16) });
  await expect(parsed('a.docx', locked)).rejects.toMatchObject({ code: 'encrypted' });
});

describe('normalized images', () => {
  test.each([
    ['a.png', flag().encodeSync('png')],
    ['a.webp', flag().encodeSync('webp')],
    ['a.tif', new Uint8Array(UTIF.encodeImage(flag().data(), 200, 100))],
  ])('%s becomes a JPEG on white, within the limits', async (name, bytes) => {
    const [image] = (await parsed(name, bytes, { ...IMAGES, normalizedImageMaxWidth: 100 })).normalized_images;
    expect(image).toMatchObject({ width: 100, height: 50, originalWidth: 200, originalHeight: 100, pageNumber: 0 });
    expect(image.data).toMatch(/^\/9j\//);
    expect(await quarters(image)).toBe('red blue white white');
  });

  test('a photograph is turned as its camera says', async () => {
    const jpeg = flag().encodeSync('jpeg');
    const turnRight = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex');
    const photo = Buffer.concat([jpeg.subarray(0, 2), turnRight, jpeg.subarray(2)]);
    const [image] = (await parsed('a.jpg', photo, IMAGES)).normalized_images;
    expect(image).toMatchObject({ width: 100, height: 200, originalWidth: 200, rotationFromOriginal: 270 });
    expect(await quarters(image)).toBe('black red black blue');
  });

  const illustrated = () =>
    pdf(async ({ document, page }) => {
      const image = await document.embedPng(flag().encodeSync('png'));
      const place = { x: 72, y: 84, width: 144, height: 72 };
      const first = page('First page');
      first.pushOperators(rectangle(70, 80, 150, 80), clip(), endPath());
      first.drawImage(image, place);
      const turned = page('Second page');
      turned.drawImage(image, place);
      turned.setRotation(degrees(90));
    });

  test('a picture in a PDF stands as it is shown, after the text of its page', async () => {
    const { content, normalized_images: images } = await parsed('a.pdf', await illustrated(), IMAGES);
    expect(images).toMatchObject([
      { pageNumber: 1, width: 200, height: 100, contentOffset: 'First page'.length },
      { pageNumber: 2, width: 100, height: 200, contentOffset: content.length, rotationFromOriginal: 270 },
    ]);
    expect(images[0].boundingPolygon).toBe('[[{"x":1,"y":2},{"x":3,"y":2},{"x":3,"y":3},{"x":1,"y":3}]]');
    expect(await Promise.all(images.map(quarters))).toEqual(['red blue white white', 'white red white blue']);
  });

  test('each page of a PDF can be rendered instead', async () => {
    const settings = { imageAction: 'generateNormalizedImagePerPage', normalizedImageMaxHeight: 150 } as const;
    expect((await parsed('a.pdf', await illustrated(), settings)).normalized_images).toMatchObject([
      { pageNumber: 1, width: 250, height: 150 },
      { pageNumber: 2, width: 90, height: 150 },
    ]);
  });

  test('stop at 1000, with a warning', async () => {
    const picture = photograph(4, 4);
    const many = zip(Object.fromEntries(Array.from({ length: 1002 }, (_, index) => [`${index}.png`, picture])));
    const { normalized_images, warnings } = await parsed('a.zip', many, IMAGES);
    expect(normalized_images).toHaveLength(1000);
    expect(warnings).toEqual([expect.stringContaining('more than 1000 images')]);
  });
});
