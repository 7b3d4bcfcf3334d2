import UTIF from 'utif2';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/crack/limits.js';
import { compound, cracked, outlineOf, pagesOf, pdf, photograph, zip } from './fixtures.js';

describe('a ZIP archive', () => {
  test('yields its members under their names, and names those it cannot read', async () => {
    const document = await cracked(
      'a.zip',
      zip({
        'docs/été.pdf': await pdf(({ page }) => [page('One'), page('Two')]),
        'broken.docx': 'no document',
        id_rsa: 'secret',
        '__MACOSX/._a.txt': 'clutter',
        'inner.zip': zip({ 'b.md': '# Deep', 'c.exe': 'MZ' }),
      }),
    );
    expect(pagesOf(document)).toEqual([
      [1, 'One'],
      [2, 'Two'],
      [0, 'inner.zip\n\nb.md\n\nDeep'],
    ]);
    expect(outlineOf(document)).toEqual([
      [1, 'docs/été.pdf'],
      [1, 'inner.zip'],
      [2, 'b.md'],
      [3, 'Deep'],
    ]);
    expect(document.warnings).toEqual([
      expect.stringMatching(/^broken.docx: .*corrupt/),
      expect.stringMatching(/^id_rsa: unsupported/),
      expect.stringMatching(/^inner.zip: c.exe: unsupported/),
    ]);
  });

  test('passes on images for OCR, each after its name', async () => {
    const { images, content, needsOcr } = await cracked(
      'a.zip',
      zip({ 'a.png': photograph(), 'b.png': photograph() }),
      'forOcr',
    );
    expect(needsOcr).toBe(true);
    expect(images.map(({ contentOffset }) => content.slice(0, contentOffset).trim().slice(-5))).toEqual([
      'a.png',
      'b.png',
    ]);
  });

  /** Changes the first entry of the central directory. */
  function altered(change: (entry: Buffer) => void): Buffer {
    const bytes = Buffer.from(zip({ 'a.txt': 'words '.repeat(100) }));
    change(bytes.subarray(bytes.indexOf('PK\x01\x02')));
    return bytes;
  }

  test.each([
    ['encrypted', /password/, altered((entry) => entry.writeUInt16LE(1, 8))],
    [
      'tooLarge',
      /expands to more than the limit/,
      altered((entry) => entry.writeUInt32LE(LIMITS.expandedBytes + 1, 24)),
    ],
    ['corrupt', /a.txt/, altered((entry) => entry.writeUInt32LE(10, 24))],
    ['corrupt', /checksum/, altered((entry) => entry.writeUInt32LE(0, 16))],
    ['unsupported', /a.exe/, zip({ 'a.exe': 'MZ' })],
    [
      'tooLarge',
      /nested deeper/,
      Array.from({ length: LIMITS.nesting }).reduce<Uint8Array>(
        (inner) => zip({ 'a.zip': inner }),
        zip({ 'a.txt': 'x' }),
      ),
    ],
  ])('is refused as %s: %s', async (code, message, bytes) => {
    await expect(cracked('a.zip', bytes)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

describe('mail', () => {
  test('as EML yields headers, body and attachments, but needs no OCR for a logo', async () => {
    const eml = [
      'From: Ada <ada@example.com>\nTo: bo@example.com\nSubject: =?utf-8?Q?Caf=C3=A9?=\nDate: Thu, 2 Jan 2020 03:04:05 +0100',
      'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=m\n\n--m\nContent-Type: multipart/related; boundary=r\n',
      '--r\nContent-Type: text/html\n\n<p>See <b>below</b></p><img src="cid:logo">',
      `--r\nContent-Type: image/png\nContent-ID: <logo>\nContent-Transfer-Encoding: base64\n\n${Buffer.from(photograph()).toString('base64')}\n--r--`,
      '--m\nContent-Type: text/csv\nContent-Disposition: attachment; filename=a.csv\n\nrye;4',
      '--m\nContent-Type: message/rfc822\n\nSubject: Earlier\n\nOld news\n--m--\n',
    ].join('\n');
    expect(await cracked('saved-without-extension', eml.replaceAll('\n', '\r\n'))).toMatchObject({
      title: 'Café',
      needsOcr: false,
      metadata: { message_from: 'Ada <ada@example.com>' },
      content:
        'Café\n\nFrom: Ada <ada@example.com>\nTo: bo@example.com\nDate: 2020-01-02T02:04:05.000Z\n\nSee below\n\n' +
        'a.csv\n\n| rye | 4\n\nattachment.eml\n\nEarlier\n\nOld news',
    });
  });

  test('as MSG yields the same', async () => {
    const wide = (text: string) => Buffer.from(text, 'utf16le');
    const msg = compound({
      '__properties_version1.0': Buffer.alloc(32),
      '__substg1.0_0037001F': wide('Café'),
      '__substg1.0_0C1A001F': wide('Ada'),
      '__substg1.0_1000001F': wide('See below'),
      '__attach_version1.0_#00000000/__substg1.0_3707001F': wide('a.csv'),
      '__attach_version1.0_#00000000/__substg1.0_37010102': Buffer.from('rye;4'),
    });
    expect((await cracked('a.msg', msg)).content).toBe('Café\n\nFrom: Ada\n\nSee below\n\na.csv\n\n| rye | 4');
  });
});

describe('an image', () => {
  test('is passed on unchanged, whatever its extension says', async () => {
    const { images, metadata } = await cracked('a.JPG', photograph(), 'forOcr');
    expect(images).toEqual([
      { data: Buffer.from(photograph()), width: 40, height: 30, contentOffset: 0, pageNumber: 0 },
    ]);
    expect(metadata.content_type).toBe('image/png');
  });

  test('as TIFF becomes a PNG page', async () => {
    const tiff = new Uint8Array(UTIF.encodeImage(new Uint8Array(8 * 4 * 4).fill(255), 8, 4));
    const { images } = await cracked('a.tif', tiff, 'forOcr');
    expect(images).toMatchObject([{ width: 8, height: 4, pageNumber: 1 }]);
    expect((await cracked('page', images[0].data)).metadata.content_type).toBe('image/png');
  });

  test('is refused by its stated size', async () => {
    const bytes = Buffer.from(photograph());
    for (const offset of [16, 20]) bytes.writeUInt32BE(20_000, offset);
    await expect(cracked('a.png', bytes)).rejects.toMatchObject({
      code: 'tooLarge',
      message: expect.stringContaining('20000 by 20000'),
    });
  });
});
