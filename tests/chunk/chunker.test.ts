import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Heading, Page } from '../../src/definitions/document.js';
import type { TokenBudget } from '../../src/definitions/model.js';
import { estimatedBudget } from '../../src/definitions/tokens.js';
import { type Chunk, chunkText } from '../../src/skills/chunk/chunker.js';
import { Prose } from './prose.js';

const WINDOW = estimatedBudget(254);

/** Reads `# ` lines as headings and form feeds as page breaks. */
function chunk(content: string, budget: TokenBudget = WINDOW): Chunk[] {
  const headings: Heading[] = [...content.matchAll(/^(#{1,6}) (.*)/gm)].map((match) => ({
    offset: match.index,
    level: match[1].length,
    text: match[2],
  }));
  const breaks = [...content.matchAll(/\f/g)].map((match) => match.index);
  const pages: Page[] = breaks.length ? [0, ...breaks].map((offset, index) => ({ offset, number: index + 1 })) : [];
  return chunkText({ content, pages, headings }, budget);
}

function texts(content: string, budget?: TokenBudget): string[] {
  return chunk(content, budget).map(({ text }) => text);
}

function repeat(count: number, make: (index: number) => string, separator: string): string {
  return Array.from({ length: count }, (_, index) => make(index)).join(separator);
}

describe('any document', () => {
  const fragment = fc.oneof(
    fc.constantFrom(' ', ' ', '\n', '\n\n', '. ', '。', ', ', '\n| ', '\n# ', '\n## ', '\f', '\u00a0', '\n- ', '\t'),
    fc.stringMatching(/^[A-Za-z0-9]{1,12}$/),
    fc.string({ unit: 'binary', maxLength: 8 }),
    fc.tuple(fc.constantFrom('a', '😀', '漢', '한', ' ', 'Go on. '), fc.nat(200)).map(([unit, n]) => unit.repeat(n)),
  );
  const content = fc.array(fragment, { size: 'large' }).map((fragments) => fragments.join(''));
  // As with real tokenizers, a word can cost more than its halves together.
  const steepCount = (text: string): number =>
    text.split(/\s+/).reduce((sum, word) => sum + Math.ceil(word.length ** 1.3 / 4), 0);
  const budget = fc
    .tuple(fc.integer({ min: 4, max: 120 }), fc.boolean())
    .map(([maxTokens, steep]) => (steep ? { maxTokens, countTokens: steepCount } : estimatedBudget(maxTokens)));

  function forAll(check: (content: string, budget: TokenBudget, chunks: Chunk[]) => void): void {
    const property = fc.property(content, budget, (text, window) => check(text, window, chunk(text, window)));
    fc.assert(property, { seed: 2, numRuns: 100 });
  }

  it('is covered by trimmed slices, in order and without overlap', () => {
    forAll((content, _, chunks) => {
      let covered = 0;
      for (const { text, offset } of chunks) {
        expect(offset).toBeGreaterThanOrEqual(covered);
        expect(content.slice(covered, offset).trim()).toBe('');
        expect(text).not.toBe('');
        expect(text).toBe(content.slice(offset, offset + text.length).trim());
        covered = offset + text.length;
      }
      expect(content.slice(covered).trim()).toBe('');
    });
  });

  it('has no chunk over the budget, across a page or with half a surrogate pair', () => {
    forAll((content, budget, chunks) => {
      for (const { text, offset, page } of chunks) {
        expect(budget.countTokens(text)).toBeLessThanOrEqual(budget.maxTokens);
        expect(text).not.toMatch(/\f|\p{Cs}/u);
        expect(page).toBe(content.includes('\f') ? content.slice(0, offset).split('\f').length : null);
      }
    });
  });

  it('is one chunk if it fits', () => {
    forAll((content) => {
      const page = `Start ${content.replaceAll('\f', ' ')}`;
      expect(texts(page, estimatedBudget(WINDOW.countTokens(page)))).toEqual([page.trim()]);
    });
  });
});

describe('structure', () => {
  it('gives nothing for white space', () => {
    expect(chunk(' \n\n\t')).toEqual([]);
  });

  it('starts a chunk at each heading and records the path', () => {
    const prose = new Prose(1);
    const sections = ['# Guide\n\n## Setup', '### Linux', '## Use', '# Index'].map(
      (heading) => `${heading}\n\n${prose.sentences(7)}`,
    );
    const chunks = chunk(sections.join('\n\n'));
    expect(chunks.map(({ text }) => text)).toEqual(sections);
    expect(chunks.map(({ headings }) => headings.join('/'))).toEqual([
      'Guide/Setup',
      'Guide/Setup/Linux',
      'Guide/Use',
      'Index',
    ]);
  });

  it('never leaves a heading at the end of a chunk', () => {
    const prose = new Prose(2);
    const chunks = texts(repeat(200, (index) => `## Part ${index}\n\n${prose.sentences(1 + (index % 40))}`, '\n\n'));
    expect(chunks.filter((text) => /## Part \d+$/.test(text))).toEqual([]);
  });

  it('lets tiny sections share a chunk', () => {
    const chunks = texts(repeat(100, (index) => `## Term ${index}\nA short definition.`, '\n'));
    expect(chunks.length).toBeLessThan(15);
    for (const text of chunks) expect(text).toMatch(/^## Term/);
  });

  it('carries headings over pages, and reports text outside pages without one', () => {
    const content = 'Title\nOne.\nTwo.\nAttachment.';
    const pages = [0, 11, 16].map((offset, index) => ({ offset, number: (index + 1) % 3 }));
    expect(chunkText({ content, pages, headings: [{ offset: 0, level: 1, text: 'Title' }] }, WINDOW)).toEqual([
      { text: 'Title\nOne.', offset: 0, page: 1, headings: ['Title'] },
      { text: 'Two.', offset: 11, page: 2, headings: ['Title'] },
      { text: 'Attachment.', offset: 16, page: null, headings: ['Title'] },
    ]);
  });

  it('keeps paragraphs whole when they fit', () => {
    const prose = new Prose(3);
    const paragraphs = Array.from({ length: 60 }, (_, index) => prose.sentences(1 + (index % 8)));
    expect(texts(paragraphs.join('\n\n')).flatMap((text) => text.split('\n\n'))).toEqual(paragraphs);
  });

  it('cuts hard-wrapped prose at sentences, not at lines', () => {
    const chunks = texts(new Prose(4).sentences(500).replace(/(.{60,}?) /g, '$1\n'));
    expect(chunks.length).toBeGreaterThan(20);
    for (const text of chunks) expect(text).toMatch(/^[A-Z].*\.$/s);
  });

  it.each([
    ['abbreviations', (n: number) => `Then Dr. Lee and J. R. Smith paid ${n}.50, e.g. In cash.`, ' ', /cash\.$/],
    ['quotations', (n: number) => `He said, “Take ${n} of them!”`, ' ', /!”$/],
    ['Japanese', (n: number) => `これは、${n}番目の文です。`, '', /。$/],
    ['Hindi', (n: number) => `यह वाक्य संख्या ${n} है।`, ' ', /।$/],
    ['Arabic', (n: number) => `هل هذه هي الجملة رقم ${n} هنا؟`, ' ', /؟$/],
    ['table rows', (n: number) => `| Item ${n}. It is new. | In stock. Ships soon | end`, '\n', /^\| Item.*end$/s],
    ['code', (n: number) => `  total += price(${n}); // Net. Tax comes later;`, '\n', /^total.*later;$/s],
  ])('cuts %s at their ends', (_, make, separator, shape) => {
    const chunks = texts(repeat(300, make, separator));
    expect(chunks.length).toBeGreaterThan(5);
    for (const text of chunks) expect(text).toMatch(shape);
  });

  it('cuts an over-long sentence between words', () => {
    const sentence = new Prose(5).words(3000);
    expect(texts(sentence).join(' ')).toBe(sentence);
  });

  it.each(['a', 'word ', '. ', '\n', '| a\n', '漢', '😀'])(
    'counts each character of a run of %j a few times',
    (unit) => {
      const content = `Start ${unit.repeat(300_000)} end`;
      let counted = 0;
      const countTokens = (text: string): number => {
        counted += text.length;
        return WINDOW.countTokens(text);
      };
      chunk(content, { maxTokens: WINDOW.maxTokens, countTokens });
      expect(counted).toBeLessThan(content.length * 12);
    },
  );
});

describe.each<[string, (prose: Prose) => string]>([
  ['paragraphs', (prose) => repeat(300, () => prose.sentences(1 + prose.below(12)), '\n\n')],
  ['one line', (prose) => prose.sentences(2000)],
  ['no punctuation', (prose) => prose.words(15_000)],
  ['no spaces', (prose) => prose.words(15_000).replaceAll(' ', '')],
  ['numbered lines', () => repeat(2000, (index) => `Request ${index} was served`, '\n')],
  [
    'three sentences',
    (prose) => repeat(4000, () => ['It failed.', 'It works now.', 'Try again.'][prose.below(3)], ' '),
  ],
])('long text: %s', (_, write) => {
  const content = write(new Prose(6));
  const before = texts(content);

  it('fills its chunks', () => {
    const fills = before.map((text) => WINDOW.countTokens(text) / WINDOW.maxTokens);
    expect(fills.reduce((sum, fill) => sum + fill) / fills.length).toBeGreaterThan(0.65);
    expect(fills.filter((fill) => fill < 0.2).length / fills.length).toBeLessThan(0.05);
  });

  it('changes only the chunks around an insertion', () => {
    const prose = new Prose(7);
    const known = new Set(before);
    const changed = Array.from({ length: 60 }, (_, trial) => {
      const at = trial < 10 ? 0 : prose.below(content.length);
      const edited = `${content.slice(0, at)} ${prose.sentences(1)} ${content.slice(at)}`;
      return texts(edited).filter((text) => !known.has(text)).length;
    });
    expect(changed.filter((count) => count > 4).length).toBeLessThanOrEqual(2);
    expect(Math.max(...changed)).toBeLessThanOrEqual(7);
  });
});

it('gives few new chunks after an insertion above one sentence repeated', () => {
  const content = 'All work and no play. '.repeat(5000);
  const known = new Set(texts(content));
  expect(texts(`A new first line. ${content}`).filter((text) => !known.has(text)).length).toBeLessThanOrEqual(4);
});
