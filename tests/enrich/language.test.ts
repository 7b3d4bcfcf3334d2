import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { InputDefinition, Shaping } from '../../src/definitions/skillset.js';
import { compileInputs, compileShaping, pathsRead } from '../../src/enrich/inputs.js';
import { formatPath, parsePath } from '../../src/enrich/path.js';
import { TreeNode } from '../../src/enrich/tree.js';

const quietly = () => {};

function attach(tree: TreeNode, context: string, name: string, ...values: unknown[]) {
  for (const [at, node] of tree.match(parsePath(context), quietly)!.entries()) node.attach(name, values[at], 'skill');
}

/** Shaped like the example of Microsoft's annotation language page. */
function enriched(): TreeNode {
  const tree = new TreeNode({ merged_content: 'Study of BMN 110', normalized_images: [{ width: 1 }, { width: 2 }] });
  const entity = { category: 'Organization', subcategory: null, offset: 9, text: 'BMN' };
  attach(tree, '/document/merged_content', 'keyphrases', ['Study of BMN', 'Syndrome', 'Pediatric Patients']);
  attach(tree, '/document/merged_content', 'entities', [entity]);
  attach(tree, '/document/merged_content', 'language', 'en');
  attach(tree, '/document/normalized_images/*', 'text', 'Study of', 'it is');
  attach(tree, '/document/normalized_images/*/text', 'words', ['Study', 'of'], ['it', 'is']);
  return tree;
}

/** The value for each node of the context, and the warnings. */
function readEach(shaping: string | Shaping, context: string, tree: TreeNode | object = enriched()) {
  const root = tree instanceof TreeNode ? tree : new TreeNode(tree);
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const reader = compileShaping(typeof shaping === 'string' ? { source: shaping } : shaping, parsePath(context));
  return { values: (root.match(parsePath(context), warn) ?? []).map((node) => reader(node, warn)), warnings };
}

function read(shaping: string | Shaping, tree?: TreeNode | object) {
  const { values, warnings } = readEach(shaping, '/document', tree);
  expect(warnings).toEqual([]);
  return values[0];
}

const inputs = (sources: Record<string, string>): InputDefinition[] =>
  Object.entries(sources).map(([name, source]) => ({ name, source }));

describe('paths', () => {
  test.each(
    Object.entries({
      '/document/merged_content': 'Study of BMN 110',
      '/document/merged_content/language': 'en',
      '/document/merged_content/keyphrases/1': 'Syndrome',
      '/document/merged_content/entities/0/text': 'BMN',
      '/document/normalized_images/0/text/words/*': ['Study', 'of'],
      '/document/normalized_images/*/text/words/*': ['Study', 'of', 'it', 'is'],
      '/document/normalized_images/*/text/words/#': [
        ['Study', 'of'],
        ['it', 'is'],
      ],
      '/document/normalized_images/*': [{ width: 1 }, { width: 2 }],
      ' /document/merged_content/language/ ': 'en',
      '/document/merged_content/entities/0/subcategory': undefined,
      '/document/merged_content/keyphrases/3': undefined,
      '/document/merged_content/keyphrases/length': undefined,
      '/document/merged_content/0': undefined,
      '/document/normalized_images/*/absent': undefined,
    }),
  )('%s', (path, value) => expect(read(path)).toEqual(value));

  test('escapes stand for ~, / and #, each undone once', () => {
    const tree = { 'a/b': 1, '#': 2, '~': 3, '~1': 4 };
    expect(['a~1b', '~2', '~0', '~01'].map((step) => read(`/document/${step}`, tree))).toEqual([1, 2, 3, 4]);
    const steps = fc.array(fc.string({ unit: fc.constantFrom(...'~/#012a'), minLength: 1 }));
    fc.assert(
      fc.property(steps, (path) => void expect(parsePath(formatPath(path))).toEqual(path)),
      { seed: 1 },
    );
  });

  test.each(['content', 'document/content', '/content', '/document//a', '/document/a/#/b', ''])(
    '%j is refused',
    (path) => expect(() => parsePath(path)).toThrow(/is not a path|can only end a path/),
  );

  test('a list leaves out what is missing, and an empty list is not missing', () => {
    expect(read('/document/a/*/b', { a: [{ b: 1 }, null, {}, { b: null }, { b: 0 }] })).toEqual([1, 0]);
    expect(read('/document/a/*/b/*', { a: [] })).toEqual([]);
  });

  test('* on what is not a list warns', () => {
    expect(readEach('/document/merged_content/*', '/document')).toEqual({
      values: [undefined],
      warnings: ['"*" was applied to "merged_content", which is not a list'],
    });
  });
});

describe('contexts', () => {
  const tree = { name: 'x', c: [{ s: [{ zip: [1, 2] }, { zip: [3] }] }, null, { s: [{ zip: [4] }] }] };

  test.each([
    ['/document', '/document/c/*/s/*/zip/*', [[1, 2, 3, 4]]],
    ['/document/c/*', '/document/c/*/s/*/zip/*', [[1, 2, 3], [4]]],
    ['/document/c/*/s/*', '/document/c/*/s/*/zip/*', [[1, 2], [3], [4]]],
    ['/document/c/*/s/*/zip/*', '/document/c/*/s/*/zip/*', [1, 2, 3, 4]],
    ['/document/c/*/s/*/zip/*', '/document/c/*/s/0/zip/0', [1, 1, 1, 4]],
    ['/document/c/*/s/*/zip/*', '/document/c/*/s/*/zip/#', [[1, 2], [1, 2], [3], [4]]],
    ['/document/c/*', '/document/name', ['x', 'x']],
    ['/document/c/2', '/document/c/*/s/*/zip/*', [[1, 2, 3, 4]]],
    ['/document/absent', '/document/name', []],
  ])('in %s, %s', (context, source, values) =>
    expect(readEach(source, context, tree)).toEqual({ values, warnings: [] }),
  );

  test('an inline array takes one element at a time', () => {
    const phrases = '/document/merged_content/keyphrases/*';
    expect(readEach(`=['key phrase', $(${phrases})]`, phrases).values).toEqual([
      ['key phrase', 'Study of BMN'],
      ['key phrase', 'Syndrome'],
      ['key phrase', 'Pediatric Patients'],
    ]);
  });
});

describe('inline shaping', () => {
  const image = '/document/normalized_images/*';
  const words = {
    name: 'words',
    sourceContext: `${image}/text/words/*`,
    inputs: inputs({ word: `${image}/text/words/*` }),
  };
  const shaping = {
    sourceContext: image,
    inputs: [
      ...inputs({
        width: `=$(${image}/width) * 10`,
        language: '/document/merged_content/language',
        no: '/document/no',
      }),
      words,
    ],
  };
  const shaped = [
    { width: 10, language: 'en', words: [{ word: 'Study' }, { word: 'of' }] },
    { width: 20, language: 'en', words: [{ word: 'it' }, { word: 'is' }] },
  ];

  test('gives a list where a star is unbound, and one object where the context binds it', () => {
    expect(read(shaping)).toEqual(shaped);
    expect(readEach(shaping, image).values).toEqual(shaped);
  });

  test('keeps the stars of the context while it shapes another branch', () => {
    const elsewhere = { sourceContext: '/document/merged_content', inputs: inputs({ width: `${image}/width` }) };
    expect(readEach(elsewhere, image).values).toEqual([{ width: 1 }, { width: 2 }]);
  });

  test('lists every path that it reads', () => {
    expect(pathsRead(shaping).map(formatPath)).toEqual(
      expect.arrayContaining([image, `${image}/width`, words.sourceContext]),
    );
  });
});

describe('nodes', () => {
  test('never change', () => {
    const values = Object.freeze({ page: Object.freeze({ text: 'a' }) });
    const tree = new TreeNode(values);
    attach(tree, '/document/page', 'language', 'en');
    expect(read('/document/page', tree)).toEqual({ text: 'a' });
    expect(() => attach(tree, '/document/page', 'text', 'b')).toThrow('/document/page/text already exists');
    expect(() => attach(tree, '/document/page', 'language', 'fr')).toThrow('already exists');
  });

  test('are found in another letter case with a warning, if just one fits', () => {
    expect(readEach('/document/Language', '/document', { language: 'en' })).toEqual({
      values: ['en'],
      warnings: [expect.stringContaining('there is no node "Language", so "language" was used')],
    });
    expect(read('/document/Language', { language: 'en', LANGUAGE: 'fr' })).toBeUndefined();
    expect(read('/document/Language', { language: 'en', Language: null })).toBeUndefined();
  });

  test('share the stars of a context in another letter case, unless both spellings exist', () => {
    const { values, warnings } = readEach('/document/Pages/*', '/document/pages/*', { pages: ['a', 'b'] });
    expect(values).toEqual(['a', 'b']);
    expect(warnings[0]).toContain('"pages" was used');
    expect(readEach('/document/Pages/*', '/document/pages/*', { pages: ['a'], Pages: ['x', 'y'] })).toEqual({
      values: [['x', 'y']],
      warnings: [],
    });
  });

  test('can be derived on demand', () => {
    const tree = enriched();
    tree.derive = (node, name) => (name === 'place' ? node.path.join('_') : undefined);
    expect(read('/document/normalized_images/1/place', tree)).toBe('normalized_images_1');
  });

  test.each(['__proto__', 'constructor', 'toString'])('may be named %s', (name) => {
    expect(read(`/document/${name}`, {})).toBeUndefined();
    const tree = new TreeNode(JSON.parse(`{"${name}": {"polluted": true}}`));
    const values = compileInputs([{ name, source: `/document/${name}` }], [])(tree, quietly);
    expect(JSON.stringify(values)).toBe(`{"${name}":{"polluted":true}}`);
    expect(values.polluted).toBeUndefined();
  });
});

describe('expressions', () => {
  const offset = '$(/document/merged_content/entities/0/offset)';
  const text = '$(/document/merged_content/entities/0/text)';

  test.each(
    Object.entries({
      '=42': 42,
      '=2.45E-4': 0.000245,
      '="some string"': 'some string',
      '=\'say "hi"\n\'': 'say "hi"\n',
      '="unicod\\u0065"': 'unicode',
      "='it\\'s\\n\\\\ \\d $(/x)'": "it's\n\\ \\d $(/x)",
      '=false': false,
      ' = null': null,
      '=[]': [],
      [`=[[${text}, 'item'],[1, true]]`]: [
        ['BMN', 'item'],
        [1, true],
      ],
      '=!false': true,
      [`=-${offset}`]: -9,
      [`=2+${offset}`]: 11,
      [`=${offset}-2`]: 7,
      [`=${offset}*2`]: 18,
      [`=${offset}/3`]: 3,
      [`=${offset}%2`]: 1,
      '=3/2': 1.5,
      [`=${text} + "," + 1`]: 'BMN,1',
      '=[15<4, 4<=4, 15>4, 1>=2]': [false, true, true, false],
      '=[15==4, 4==4, 15!=4, 1!=1]': [false, true, true, false],
      '=[true&&true, true&&false, true||false, false||false]': [true, false, true, false],
      '=[true^false, true^true]': [true, false],
      [`=${offset}==9?"nine":"not nine"`]: 'nine',
      '=false ? 1 : true ? 2 : 3': 2,
      '=[3*2+5, 3*(2+5), 10-3-2, 8/4/2]': [11, 21, 5, 1],
      '=true || false && false': true,
      '=1 + 1 < 3 == true': true,
      "=['a' < 'b', 'a' == 'A', [1, 'a'] == [1, 'a']]": [true, false, true],
      "=false && 'a' * 2": false,
    }),
  )('%s', (source, value) => expect(read(source)).toEqual(value));

  test('a missing path is null', () => {
    const all =
      "=[$(/document/x), $(/document/x) == null, $(/document/x) * 2, $(/document/x) < 1, 'a' + $(/document/x), !$(/document/x)]";
    expect(read(all)).toEqual([null, true, null, false, 'a', true]);
  });

  test('text from a CSV cell counts as the number or boolean that it spells', () => {
    const row = { stars: '10', 'Price (USD)': '9', open: 'TRUE', empty: '', zip: '007' };
    const cases = {
      '=$(/document/stars) > $(/document/Price (USD))': true,
      '=$(/document/stars) == 10': true,
      '=$(/document/stars) * 1 + 1': 11,
      '=$(/document/stars) + 1': '101',
      '=$(/document/open) == true && $(/document/open)': true,
      '=$(/document/empty) == 0 || $(/document/empty) < 1': false,
      "=$(/document/zip) == '7'": false,
    };
    for (const [source, value] of Object.entries(cases)) expect(read(source, row), source).toBe(value);
  });

  test.each([
    ["='a' * 2", '"*" at character 6 of an expression cannot take text and a number, so it gives null'],
    ['=1 / 0', 'cannot take a number and 0'],
    ["=[1] + 'a'", 'cannot take a list and text'],
    ['=3 ? 1 : 2', '"?" at character 4'],
  ])('%s is null, with a warning', (source, warning) => {
    expect(readEach(source, '/document')).toEqual({ values: [null], warnings: [expect.stringContaining(warning)] });
  });

  test.each(
    Object.entries({
      '=': 'character 2: expected a value',
      '=1 +': 'character 5: expected a value',
      '=1 2': 'character 4: expected an operator or the end, but found "2"',
      "= 'open": 'character 3: this string is never closed',
      '=(1': 'character 4: expected ")"',
      '=true ? 1': 'expected ":"',
      '=$(/document/a': 'character 2: this "$(" is never closed',
      '=1 + $(a)': 'character 6: "a" is not a path',
      '=/document/a': 'a path goes in $(…)',
      '=1 = 1': 'write "==", not "="',
      '=true and false': '"and" is not expected',
      '=constructor': '"constructor" is not expected',
      '=‘a’': 'plain quotes',
    }),
  )('%s is refused', (source, message) => expect(() => read(source)).toThrow(message));

  test('nesting has a limit, and length has none', () => {
    for (const opening of ['(', '[', '!', 'true?1:']) {
      expect(() => read(`=${opening.repeat(10_000)}`)).toThrow('nest at most 100 deep');
    }
    expect(read(`=${'('.repeat(100)}1${')'.repeat(100)}`)).toBe(1);
    expect(read(`=0${'+1'.repeat(20_000)}`)).toBe(20_000);
  });

  test('any text is either evaluated or refused with its place', () => {
    const piece = fc.constantFrom(
      ...`( ) [ ] , ? : ! - + * / < == && ^ 1 0 'a' ' \\ null true $( $(/document) 😀`.split(' '),
    );
    const property = fc.property(fc.array(piece, { maxLength: 7 }), (pieces) => {
      try {
        expect(readEach(`=${pieces.join('')}`, '/document').values[0]).not.toBeUndefined();
      } catch (error) {
        expect(String(error)).toMatch(/^GristmillError: Invalid expression at character \d+: /);
      }
    });
    fc.assert(property, { seed: 2, numRuns: 1000 });
  });
});
