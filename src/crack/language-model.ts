// Loads eld's smallest model without running it as a script, which costs each process 80 MB and a quarter second.
// The file is read as text instead, and an n-gram's scores are parsed when the detector first asks for them.
// This leans on the package's layout: its version is pinned, and a test compares the results with its own loader's.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { eld } from 'eld/extrasmall';

type Scores = Record<string, number>;

/** `' the':{11:150,37:62}`, where the quotes are left out if they can be. */
const NGRAM = /(?:'((?:[^'\\]|\\.)*)'|([^'{},:]+)):\{[^}]*\},?/y;

// `require.resolve` cannot find a package that exports only to `import`.
const folders = createRequire(import.meta.url).resolve.paths('eld') ?? [];
const entry = pathToFileURL(folders.map((folder) => join(folder, 'eld/package.json')).find(existsSync) ?? 'eld');
const source = readFileSync(new URL('src/ngrams/extrasmall.js', entry), 'utf8');
const tableStart = source.indexOf('ngrams:{') + 'ngrams:{'.length;

/** An n-gram's scores, or where they start in `source`. */
const table = new Map<string | symbol, number | Scores>();
NGRAM.lastIndex = tableStart;
for (let match = NGRAM.exec(source); match; match = NGRAM.exec(source)) {
  table.set(match[2] ?? match[1].replace(/\\(.)/g, '$1'), match.index + match[0].lastIndexOf('{'));
}

function scoresOf(ngram: string | symbol): Scores | undefined {
  const known = table.get(ngram);
  if (typeof known !== 'number') return known;
  const scores: Scores = JSON.parse(source.slice(known, source.indexOf('}', known) + 1).replace(/(\d+):/g, '"$1":'));
  table.set(ngram, scores);
  return scores;
}

const languages = [...source.slice(0, tableStart).matchAll(/(\d+):'(\w+)'/g)].map(([, id, code]) => [id, code]);
const { instance, loadData } = createRequire(entry)('./src/languageDetector.js').createEld();
loadData({
  type: 'extrasmall',
  languages: Object.fromEntries(languages),
  ngrams: new Proxy({}, { get: (_, ngram) => scoresOf(ngram) }),
});

export const detector: Pick<typeof eld, 'detect'> = instance;
