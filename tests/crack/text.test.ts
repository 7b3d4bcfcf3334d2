import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { cracked, outlineOf, pagesOf, textOf } from './fixtures.js';

describe('plain text', () => {
  const french = 'Le café du moulin coûte 5 €.\n\nLes élèves y déjeunent après la récolte.';

  test.each([
    ['utf8', french, false],
    ['utf8', french, true],
    ['utf16le', french, true],
    ['utf16be', french, true],
    ['utf16le', french, false],
    ['utf32le', french, true],
    ['cp1252', french, false],
    ['cp1250', 'Młynarz wstaje wcześnie, żeby sprawdzić rzekę i śluzę.', false],
    ['iso-8859-2', 'Młynarz wstaje wcześnie, żeby sprawdzić rzekę i śluzę. Później naprawia koło, śpiewając.', false],
    ['cp1251', 'Мельник встаёт рано, чтобы проверить реку и плотину.', false],
    ['koi8-r', 'Мельник встаёт рано, чтобы проверить реку и плотину.', false],
    ['cp1253', 'Ο μυλωνάς ξυπνά πολύ νωρίς για να ελέγξει το ποτάμι.', false],
    ['cp1252', `${'1,7.31,2024-01-02,SKU1\n'.repeat(500)}2,Crème brûlée,Søren Åberg`, false],
    ['utf8', `${'the miller went down to the river and the gate was open\n'.repeat(50)}café`, false],
    ['cp874', 'คนโม่แป้งตื่นแต่เช้าเพื่อไปดูแม่น้ำและประตูน้ำ', false],
    ['shift_jis', '水車小屋の主人は毎朝早く起きて川を見に行きます。', false],
    ['euc-jp', '水車小屋の主人は毎朝早く起きて川を見に行きます。', false],
    ['euc-kr', '방앗간 주인은 매일 아침 일찍 일어나 강을 살펴봅니다.', false],
    ['gbk', '磨坊主人每天很早起床去检查河水和闸门。', false],
    ['big5', '磨坊主人每天很早起床去檢查河水和閘門。', false],
  ] as const)('is read from %s: %s, byte order mark %s', async (encoding, text, addBOM) => {
    expect(await textOf('NOTE.TXT', iconv.encode(text.replaceAll('\n', '\r\n'), encoding, { addBOM }))).toBe(text);
  });

  test('has its encoding judged by all of it', async () => {
    expect(await textOf('a.log', `${'plain line\n'.repeat(40_000)}café`)).toMatch(/café$/);
  });

  test('keeps indentation and loses colour codes', async () => {
    expect(await textOf('a.log', '\n  \x1b[32mok\x1b[0m\r    next\n')).toBe('  ok\n    next');
  });
});

describe('HTML', () => {
  test('yields what a browser shows', async () => {
    const document = await cracked(
      'a.html',
      `<title>The &amp; mill</title><meta name="Author" content="Ada"><style>p{}</style><script>alert("<p>")</script>
       <h1>Wheels <em>and</em> stones</h1><p>Un<b>broken</b>
       words<br>next line<ol start=3><li><p>three<li>four<ul><li>inner</ul></ol>
       <table><tr><th>Grain<th>Price<tr><td><td><p>4</p><p>coins</table><pre>a\n  b</pre>`,
    );
    expect(document.content).toBe(
      'Wheels and stones\n\nUnbroken words\nnext line\n\n3. three\n4. four\n- inner\n\n| Grain | Price\n|  | 4 coins\n\na\n  b',
    );
    expect(document).toMatchObject({ title: 'The & mill', metadata: { author: 'Ada', content_type: 'text/html' } });
    expect(outlineOf(document)).toEqual([[1, 'Wheels and stones']]);
  });

  test('does not flatten a table that lays out the page', async () => {
    expect(await textOf('a.html', '<table><tr><td>Menu<td><h2>News</h2><p>One<p>Two</table>')).toBe(
      'Menu\n\nNews\n\nOne\n\nTwo',
    );
  });

  test('loses no word and misplaces no heading, however its tags are nested', async () => {
    const tags = ['p', 'div', 'h2', 'table', 'tr', 'td', 'ul', 'li', 'pre', 'b'].flatMap((tag) => [
      `<${tag}>`,
      `</${tag}>`,
    ]);
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom(...tags), { minLength: 1, maxLength: 40, size: 'max' }),
        async (soup) => {
          const document = await cracked('a.html', soup.map((tag, index) => `${tag} w${index} `).join(''));
          expect(document.content.match(/w\d+/g)).toEqual(soup.map((_, index) => `w${index}`));
          expect(outlineOf(document)).toEqual(document.headings.map(({ level, text }) => [level, text]));
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

test('Markdown loses its marks and keeps its text', async () => {
  const document = await cracked(
    'a.md',
    '---\r\ntitle: "Milling"\r\n---\r\n# Stones\r\n\r\nA **bold** [link](http://example.com), snake\\_case and List<Grain>.\n\n' +
      'Sieves\n------\n\n```sh\n# not a heading\n```\n\n| a | b |\n|---|---|\n| 1 | `2` |\n',
  );
  expect(document.title).toBe('Milling');
  expect(document.content).toBe(
    'title: "Milling"\n\nStones\n\nA bold link, snake_case and List<Grain>.\n\nSieves\n\n# not a heading\n\n| a | b\n| 1 | 2',
  );
  expect(outlineOf(document)).toEqual([
    [1, 'Stones'],
    [2, 'Sieves'],
  ]);
});

describe('CSV', () => {
  test.each([
    ['a.csv', 'grain,price\nrye,"1,5"\n'],
    ['a.CSV', 'grain;price\r\nrye;1,5\r\n;\r\n'],
    ['a.csv', 'sep=;\ngrain;price\nrye;1,5'],
    ['a.csv', 'grain|price\rrye|1,5'],
    ['a.tsv', 'grain\tprice\nrye\t1,5'],
    ['export.xls', 'grain\tprice\nrye\t1,5'],
    ['export.xls', '<table><tr><td>grain<td>price<tr><td>rye<td>1,5</table>'],
  ])('%s holding %j is a table', async (name, content) => {
    expect(await textOf(name, content)).toBe('| grain | price\n| rye | 1,5');
  });

  test('finds the delimiter below a title', async () => {
    expect(await textOf('a.csv', 'Prices, spring\n\na;b\n1;2\n')).toBe('| Prices, spring\n| a | b\n| 1 | 2');
  });

  test('keeps the rows after a quote that is never closed', async () => {
    expect(await textOf('a.csv', 'a,b\n1,"2\n3,4\n')).toBe('| a | b\n| 1 | 2\n| 3 | 4');
  });
});

describe('JSON', () => {
  test('becomes labelled lines, with numbers as written', async () => {
    const json =
      '{"title":"Caf\\u00e9","id":12345678901234567890,"tags":["a","b"],"no":null,"bins":[{"n":1.50},{"n":2}]}';
    expect(await cracked('a.json', json)).toMatchObject({
      title: 'Café',
      content: 'title: Café\nid: 12345678901234567890\ntags: a, b\n\nbins.n: 1.50\n\nbins.n: 2',
    });
  });

  test('in lines survives one that is cut short', async () => {
    expect(await cracked('a.jsonl', '{"a":1}\r\n\r\n{"a":2}\r\n{"a":')).toMatchObject({
      content: 'a: 1\n\na: 2\n\n{"a":',
      warnings: [expect.stringContaining('line 4')],
    });
  });

  test('with comments is read as text, and says so', async () => {
    const text = '{\n  // why\n  "a": 1\n}';
    expect(await cracked('a.json', text)).toMatchObject({
      content: text,
      warnings: [expect.stringContaining('not valid JSON')],
    });
  });

  test('as a notebook yields prose, code and output but no pictures', async () => {
    const cells = [
      { cell_type: 'markdown', source: ['# Yield'] },
      {
        cell_type: 'code',
        source: ['a = 1\n', 'a'],
        outputs: [{ data: { 'text/plain': ['1'], 'image/png': 'AAAA' } }],
      },
    ];
    expect(await textOf('a.ipynb', JSON.stringify({ cells }))).toBe('Yield\n\na = 1\na\n\n1');
  });
});

describe('XML', () => {
  test('keeps sentences whole and values apart', async () => {
    const xml = '<a xmlns="urn:a"><b id="7">One <i>fine</i>r day</b><c>x &lt; y</c><c><![CDATA[raw & ready]]></c></a>';
    expect(await textOf('a.xml', xml)).toBe('id: 7\n\nOne finer day\n\nx < y\n\nraw & ready');
  });

  test('from Excel 2003 is a workbook, even when named .xls', async () => {
    const xml = `<?xml version="1.0"?><Workbook><Worksheet ss:Name="Stock"><Table><Row><Cell><Data>rye</Data></Cell>
      <Cell ss:Index="3"><Data>4</Data></Cell></Row></Table></Worksheet></Workbook>`;
    expect(pagesOf(await cracked('a.xls', xml))).toEqual([[1, 'Stock\n\n| rye |  | 4']]);
  });
});

test.each([
  ['date: 2024-03-01 23:30', '2024-03-01T00:00:00.000Z'],
  ['Created: "2024-03-01"', '2024-03-01T00:00:00.000Z'],
  ['date: soon', undefined],
])('front matter with %s gives the creation date %s', async (line, date) => {
  expect((await cracked('a.md', `---\n${line}\n---\nText`)).metadata.creation_date).toBe(date);
});
