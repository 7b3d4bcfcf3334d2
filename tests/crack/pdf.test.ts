import { PDFName, PDFString } from 'pdf-lib';
import { expect, test } from 'vitest';
import { inLogicalOrder } from '../../src/crack/formats/pdf/right-to-left.js';
import { cracked, outlineOf, pagesOf, pdf, photograph } from './fixtures.js';

const LONG_LINE = 'The miller opens the sluice at dawn and lets the river turn the wheel until the evening.';

test('lines become paragraphs, and large ones headings', async () => {
  const bytes = await pdf(({ document, page }) => {
    document.setTitle('Mill manual');
    document.setCreationDate(new Date('2020-01-02T03:04:05Z'));
    page(
      20,
      'Milling',
      11,
      '',
      'The stones are dressed every au-',
      'tumn by a well-',
      'paid mason from the',
      'next village.',
      '',
      'A well-paid job.',
    );
    page(15, 'Sieving', 11, '', '1. Shake', '2. Rest');
  });
  const document = await cracked('a.pdf', bytes);
  expect(pagesOf(document)).toEqual([
    [
      1,
      'Milling\n\nThe stones are dressed every autumn by a well-paid mason from the next village.\n\nA well-paid job.',
    ],
    [2, 'Sieving\n\n1. Shake\n2. Rest'],
  ]);
  expect(outlineOf(document)).toEqual([
    [1, 'Milling'],
    [2, 'Sieving'],
  ]);
  expect(document).toMatchObject({
    title: 'Mill manual',
    metadata: { page_count: 2, creation_date: '2020-01-02T03:04:05.000Z' },
  });
});

test('the outline marks headings in the size of the body', async () => {
  const bytes = await pdf(({ document: { context, catalog }, page }) => {
    const { ref } = page(LONG_LINE, '2.1 Repairs', LONG_LINE);
    const entry = context.register(context.obj({ Title: PDFString.of('Repairs'), Dest: [ref, 'Fit'] }));
    catalog.set(PDFName.of('Outlines'), context.register(context.obj({ First: entry, Last: entry })));
  });
  expect(outlineOf(await cracked('a.pdf', bytes))).toEqual([[1, '2.1 Repairs']]);
});

test('form entries and attachments are read, and a made-up title is not', async () => {
  const bytes = await pdf(async ({ document, page }) => {
    document.setTitle('Microsoft Word - order.doc');
    const field = document.getForm().createTextField('Customer');
    field.setText('Ada Baker');
    field.addToPage(page('Order'));
    await document.attach(new TextEncoder().encode('Ten sacks'), 'note.txt');
  });
  const document = await cracked('a.pdf', bytes);
  expect(pagesOf(document)).toEqual([
    [1, 'Order\n\nCustomer: Ada Baker'],
    [0, 'note.txt\n\nTen sacks'],
  ]);
  expect(document.title).toBeUndefined();
});

test('only pages without real text are rendered, and always to the same bytes', async () => {
  const bytes = await pdf(async ({ document, page }) => {
    const image = await document.embedPng(photograph());
    const whole = { width: 500, height: 300 };
    page().drawImage(image, whole);
    page();
    page('Page 3').drawImage(image, whole);
    page(LONG_LINE, LONG_LINE).drawImage(image, whole);
    page('A title beside a logo').drawImage(image, { width: 40, height: 30 });
  });
  expect(await cracked('a.pdf', bytes, 'none')).toMatchObject({ needsOcr: true, images: [] });

  const { images, pages } = await cracked('a.pdf', bytes, 'forOcr');
  expect(images.map(({ pageNumber }) => pageNumber)).toEqual([1, 3]);
  expect(images.map(({ contentOffset }) => pages.findLast(({ offset }) => offset <= contentOffset)?.number)).toEqual([
    1, 3,
  ]);
  // The stamp is in the text already, so it is not in the image.
  expect(Buffer.compare(images[0].data, images[1].data)).toBe(0);

  const all = await cracked('a.pdf', bytes, 'all');
  expect(all.images.map(({ pageNumber }) => pageNumber)).toEqual([1, 3, 4, 5]);
  expect(all.images.map(({ width, height }) => `${width}x${height}`)).toEqual(Array(4).fill('40x30'));
});

test('a blank, cut or locked PDF is reported by cause', async () => {
  const blank = await pdf(({ page }) => page());
  const locked = await pdf(({ document: { context }, page }) => {
    page('Secret');
    const hash = PDFString.of('x'.repeat(32));
    context.trailerInfo.Encrypt = context.obj({ Filter: 'Standard', V: 1, R: 2, P: -1, O: hash, U: hash });
  });
  await expect(cracked('a.pdf', blank)).rejects.toMatchObject({ code: 'empty' });
  await expect(cracked('a.pdf', blank.subarray(0, 100))).rejects.toMatchObject({ code: 'corrupt' });
  await expect(cracked('a.pdf', locked)).rejects.toMatchObject({ code: 'encrypted' });
});

test('a reversed lam-alef ligature is put in order, and the article is left alone', () => {
  const positions = [50, 40, 30, 20, 20, 10];
  expect(inLogicalOrder('السالم', (index) => positions[index])).toBe('السلام');
});
