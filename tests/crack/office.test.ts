import { describe, expect, test } from 'vitest';
import {
  compound,
  cracked,
  docx,
  outlineOf,
  pagesOf,
  photograph,
  relationships,
  textOf,
  WORD_NAMESPACES,
  wordParagraph,
  zip,
} from './fixtures.js';

describe('Word', () => {
  const picture = `<w:p><w:r><w:drawing><wp:inline><wp:docPr id="1" name="p" descr="A picture"/><a:graphic><a:graphicData>
    <pic:pic><pic:blipFill><a:blip r:embed="r1"/></pic:blipFill></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>`;
  const parts = {
    'word/_rels/document.xml.rels': relationships(['image', 'media/p.png'], ['footer', 'footer1.xml']),
    'word/media/p.png': photograph(),
    'word/footer1.xml': `<w:ftr ${WORD_NAMESPACES}>${wordParagraph('Confidential')}${wordParagraph('7')}</w:ftr>`,
    'docProps/core.xml':
      '<p><dc:title>Manual</dc:title><dc:creator>Ada</dc:creator><t:created>2020-01-02T03:04:05Z</t:created></p>',
  };

  test('yields headings, tables, the footer and properties, with nothing escaped', async () => {
    const cells = ['a', 'b'].map((text) => `<w:tc>${wordParagraph(text)}</w:tc>`).join('');
    const body = `${wordParagraph('Gears', '<w:outlineLvl w:val="1"/>')}${wordParagraph('2 * my_value [x]')}<w:tbl><w:tr>${cells}</w:tr></w:tbl>`;
    const document = await cracked('renamed.doc', docx(body, parts));
    expect(document.content).toBe('Gears\n\n2 * my_value [x]\n\n| a | b\n\nConfidential');
    expect(outlineOf(document)).toEqual([[2, 'Gears']]);
    expect(document).toMatchObject({
      title: 'Manual',
      metadata: { author: 'Ada', creation_date: '2020-01-02T03:04:05.000Z' },
    });
  });

  test.each([
    ['', 'none', true, 0],
    ['', 'forOcr', true, 1],
    ['Some text', 'forOcr', false, 0],
    ['Some text', 'all', false, 1],
  ] as const)(
    'with a picture and the text %j, for images %s: needsOcr %s, %i images',
    async (text, mode, needsOcr, count) => {
      const document = await cracked('a.docx', docx(wordParagraph(text) + picture, parts), mode);
      expect([document.needsOcr, document.images.length]).toEqual([needsOcr, count]);
    },
  );

  test('saved as RTF is read under any name', async () => {
    const rtf = String.raw`{\rtf1\ansi\ansicpg1252{\info{\title Caf\'e9}}{\footer Draft\par}Cr\'e8me {\b br\u251?l\'e9e}\par Next\par}`;
    expect(await cracked('a.doc', rtf)).toMatchObject({ title: 'Café', content: 'Draft\n\nCrème brûlée\n\nNext' });
  });

  test('with a password is reported as encrypted', async () => {
    await expect(cracked('a.docx', compound({ EncryptedPackage: new Uint8Array(16) }))).rejects.toMatchObject({
      code: 'encrypted',
    });
  });
});

describe('PowerPoint', () => {
  const shape = (type: string, text: string) =>
    `<p:sp><p:ph type="${type}"/><p:txBody><a:p><a:t>${text}</a:t></a:p></p:txBody></p:sp>`;

  test('slides are pages in the order shown, with their notes and diagrams', async () => {
    const document = await cracked(
      'a.pptx',
      zip({
        'ppt/presentation.xml':
          '<p><p:sldId id="9" r:id="r2"/><p:sldId id="8" r:id="r3"/><p:sldId id="7" r:id="r1"/><p14:sldId id="9"/></p>',
        'ppt/_rels/presentation.xml.rels': relationships(
          ['slide', 'slides/1.xml'],
          ['slide', '/ppt/slides/2.xml'],
          ['slide', 'slides/3.xml'],
        ),
        'ppt/slides/1.xml': `<p:sld>${shape('body', 'Untitled')}<a:p><a:fld type="slidenum"><a:t>3</a:t></a:fld></a:p></p:sld>`,
        'ppt/slides/2.xml': `<p:sld>${shape('title', 'Opening')}${shape('body', 'Welcome')}</p:sld>`,
        'ppt/slides/3.xml': '<p:sld/>',
        'ppt/slides/_rels/1.xml.rels': relationships(['notesSlide', '../notes.xml'], ['diagramData', '../diagram.xml']),
        'ppt/notes.xml': shape('body', 'Smile'),
        'ppt/diagram.xml': '<d><a:p><a:t>Step one</a:t></a:p></d>',
      }),
    );
    expect(pagesOf(document)).toEqual([
      [1, 'Opening\n\nWelcome'],
      [2, ''],
      [3, 'Untitled\n\nStep one\n\nSmile'],
    ]);
    expect(outlineOf(document)).toEqual([[1, 'Opening']]);
  });

  test('97-2003 yields the last saved version of a slide', async () => {
    const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
    const record = (type: number, head: number, ...parts: Buffer[]) => {
      const body = Buffer.concat(parts);
      return Buffer.concat([words((type << 16) | head, body.length), body]);
    };
    const slide = (text: string) =>
      record(1006, 15, record(3999, 0, words(1)), record(4000, 0, Buffer.from(text, 'utf16le')));
    let stream = Buffer.alloc(0);
    const append = (bytes: Buffer) => {
      stream = Buffer.concat([stream, bytes]);
      return stream.length - bytes.length;
    };
    const title = [record(3999, 0, words(0)), record(4008, 0, Buffer.from('Title'))];
    const root = append(record(1000, 15, record(4080, 15, record(1011, 0, words(2, 0, 0, 256, 0)), ...title)));
    const save = (previous: number, directory: Buffer) =>
      append(record(4085, 0, words(0, 0, previous, append(record(6002, 0, directory)), 1)));
    const first = save(0, words((2 << 20) | 1, root, append(slide('Draft'))));
    const last = save(first, words((1 << 20) | 2, append(slide('Final\rwords'))));

    const bytes = compound({ 'PowerPoint Document': stream, 'Current User': record(4086, 0, words(20, 0, last)) });
    expect(pagesOf(await cracked('a.ppt', bytes))).toEqual([[1, 'Title\n\nFinal\n\nwords']]);
  });
});

test('Excel sheets are pages, with values as they are shown', async () => {
  const workbook = zip({
    'xl/workbook.xml': '<w><sheet name="Blank" r:id="r1"/><sheet name="Stock" r:id="r2"/></w>',
    'xl/_rels/workbook.xml.rels': relationships(
      ['worksheet', '1.xml'],
      ['worksheet', '2.xml'],
      ['sharedStrings', 's.xml'],
      ['styles', 'f.xml'],
    ),
    'xl/s.xml': '<sst><si><r><t>ry</t></r><r><t>e_x000D_flour</t></r><rPh><t>reading</t></rPh></si></sst>',
    'xl/f.xml': `<s><numFmt numFmtId="164" formatCode="00000"/><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/></cellXfs></s>`,
    'xl/1.xml': '<worksheet/>',
    'xl/2.xml': `<worksheet><row><c r="A1" t="s"><v>0</v></c><c r="C1" s="1"><v>45322</v></c><c s="2"><v>0.25</v></c></row>
      <row><c s="3"><v>501</v></c><c><f>0.1+0.2</f><v>0.30000000000000004</v></c><c t="b"><v>1</v></c>
      <c t="inlineStr"><is><t>own</t></is></c></row></worksheet>`,
  });
  expect(pagesOf(await cracked('a.xlsx', workbook))).toEqual([
    [1, ''],
    [2, 'Stock\n\n| rye flour |  | 2024-01-31 | 25%\n| 00501 | 0.3 | TRUE | own'],
  ]);
});

describe('OpenDocument', () => {
  function openDocument(kind: string, body: string, parts: Record<string, string> = {}): Uint8Array {
    const content = `<office:document-content><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`;
    return zip({ mimetype: `application/vnd.oasis.opendocument.${kind}`, 'content.xml': content, ...parts });
  }

  test('text puts a footnote after its sentence, and leaves out deletions', async () => {
    const body = `<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes><text:h text:outline-level="2">Rye</text:h>
      <text:p>Grown<text:note><text:note-citation>1</text:note-citation><text:p>Since 1800</text:p></text:note><text:s/>on <text:date>Monday</text:date>.</text:p>`;
    const styles = '<s><style:footer><text:p>Draft</text:p></style:footer></s>';
    const document = await cracked('a.odt', openDocument('text', body, { 'styles.xml': styles }));
    expect(document.content).toBe('Rye\n\nGrown on Monday.\n\nSince 1800\n\nDraft');
    expect(outlineOf(document)).toEqual([[2, 'Rye']]);
  });

  test('spreadsheets repeat values but not their million empty rows', async () => {
    const body = `<table:table table:name="Stock"><table:table-row><table:table-cell table:number-columns-repeated="2"><text:p>4</text:p></table:table-cell>
      </table:table-row><table:table-row table:number-rows-repeated="1048575"><table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>`;
    expect(pagesOf(await cracked('a.ods', openDocument('spreadsheet', body)))).toEqual([[1, 'Stock\n\n| 4 | 4']]);
  });

  test('slides are pages', async () => {
    const slide = (kind: string, text: string) =>
      `<draw:page><draw:frame presentation:class="${kind}"><draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame></draw:page>`;
    const document = await cracked(
      'a.odp',
      openDocument('presentation', slide('title', 'One') + slide('outline', 'Two')),
    );
    expect(pagesOf(document)).toEqual([
      [1, 'One'],
      [2, 'Two'],
    ]);
    expect(outlineOf(document)).toEqual([[1, 'One']]);
  });
});

describe('EPUB', () => {
  const book = {
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    'book.opf': `<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata><dc:title>Tales</dc:title></metadata>
      <manifest><item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="c"/></spine></package>`,
    'c.xhtml': '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Once upon a <i>mill</i>.</p></body></html>',
  };

  test('yields its title and chapters', async () => {
    expect(await textOf('a.epub', zip(book))).toBe('Tales\n\nOnce upon a mill.');
  });

  test('with DRM is reported as encrypted', async () => {
    const locked = zip({ ...book, 'META-INF/encryption.xml': '<e><CipherReference URI="c.xhtml"/></e>' });
    await expect(cracked('a.epub', locked)).rejects.toMatchObject({ code: 'encrypted' });
  });
});
