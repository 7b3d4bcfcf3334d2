import { expect, test } from 'vitest';
import { Cracker } from '../../src/crack/cracker.js';
import { parseOne } from '../../src/crack/parsing/parse.js';
import { documentsOf, outcomesOf } from './support.js';

const MARKDOWN = { parsingMode: 'markdown', markdownHeaderDepth: 'h2' } as const;
const TEXT = 'Preface\n\n# Mill #\n\n## Wheel\nIt **turns**.\n### Paddles\nOak.\n\nGrain\n=====\nRye.\n## Notes\n';

test('each section is a document under its headings', async () => {
  expect(await outcomesOf(MARKDOWN, TEXT.replaceAll('\n', '\r\n'), { size: 3 })).toEqual([
    { content: 'Preface', sections: { h1: '', h2: '' }, ordinal_position: 1 },
    { content: 'It **turns**.\n### Paddles\nOak.', sections: { h1: 'Mill', h2: 'Wheel' }, ordinal_position: 2 },
    { content: 'Rye.', sections: { h1: 'Grain', h2: '' }, ordinal_position: 3 },
    { content: '', sections: { h1: 'Grain', h2: 'Notes' }, ordinal_position: 4 },
  ]);
});

test.each([
  '```sh\n# comment\n```\n---',
  '~~~~\n~~~\n# comment\n~~~~',
  '---\ntitle: Mill\n# comment\n---\nText',
  '<!--\n# comment\n-->',
  '    # code',
  '#hashtag',
  '- item\n---',
])('%j has no heading', async (content) => {
  expect(await outcomesOf(MARKDOWN, content)).toEqual([{ content, sections: { h1: '', h2: '' }, ordinal_position: 1 }]);
});

test('a section that is too long fails alone', async () => {
  const documents = await documentsOf(MARKDOWN, `# A\n${`${'x'.repeat(9999)}\n`.repeat(1700)}# B\nText`);
  expect(documents).toMatchObject([
    { place: 'the section on line 1', error: expect.stringContaining('limit') },
    { values: { content: 'Text' } },
  ]);
});

test('oneToOne nests the sections', async () => {
  const settings = { parsingMode: 'markdown', markdownParsingSubmode: 'oneToOne' } as const;
  const text = '# A\n### B\nb\n## C\nc\n# D\nd';
  const { values } = await parseOne(settings, { name: 'a.md', bytes: Buffer.from(text) }, new Cracker());
  const section = (level: number, name: string, content: string, position: number, sections: object[] = []) => ({
    header_level: `h${level}`,
    header_name: name,
    content,
    ordinal_position: position,
    sections,
  });
  expect(values.document_content).toBe(text);
  expect(values.sections).toEqual([
    section(1, 'A', '', 1, [section(3, 'B', 'b', 2), section(2, 'C', 'c', 3)]),
    section(1, 'D', 'd', 4),
  ]);
});
