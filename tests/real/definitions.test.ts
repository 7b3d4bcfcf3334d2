// Microsoft's own definitions, with nothing but their {{…}} values filled in.
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { readIndex } from '../../src/definitions/schemas/index-definition.js';
import { isError } from '../../src/definitions/schemas/remarks.js';
import { checkDefinitions } from '../../src/library/definitions.js';
import { temporaryFolder } from '../models/support.js';

const samples = resolve(process.env.GRISTMILL_SAMPLES ?? '../shared/samples', 'azure');
const files = readdirSync(samples, { recursive: true, encoding: 'utf8' });
const sets = readdirSync(samples).filter((name) => existsSync(join(samples, name, 'indexer.json')));

function madeUp(name: string): string {
  if (/Uri$|-uri$/.test(name)) return 'https://stand-in.invalid';
  return name.endsWith('ModelName') ? 'text-embedding-3-large' : `my-${name.toLowerCase()}`;
}

/** The errors, and the paths that lead nowhere with what is offered in their place. */
async function checked(folder: string) {
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const names = [...texts.join().matchAll(/\{\{([\w-]+)\}\}/g)].map(([, name]) => name);
  const { findings } = await checkDefinitions(folder, {
    variables: Object.fromEntries(names.map((name) => [name, madeUp(name)])),
  });
  const doubts = findings.filter(({ message }) => /nothing produces|gets |already/.test(message));
  return {
    errors: findings.filter(isError),
    paths: doubts.map(({ message }) => message.match(/(?<=\/document)\/[\w/*]+/g)?.join(' → ') ?? message),
  };
}

const DEAD_ENDS: Record<string, unknown[]> = {
  'debug-sessions': [
    '/languageCode → /language',
    '/merged_content/organizations → /organizations',
    '/merged_content/locations → /locations',
  ],
  'knowledge-store': [
    '/reviews_text/pages/*/Keyphrases/* → /reviews_text/pages/*/keyphrases/*',
    '/Language → /language',
    '/reviews_text/pages/*/Sentiment → /reviews_text/pages/*/sentiment',
  ],
  // Its indexer has the output mappings of the hotel reviews.
  projections: [
    expect.stringMatching(/^\/reviews_text/),
    '/Language → /language',
    expect.stringMatching(/^\/reviews_text/),
  ],
};

it.each(sets)('%s loads, and only its own mistakes are found', async (name) => {
  expect(await checked(join(samples, name))).toEqual({ errors: [], paths: DEAD_ENDS[name] ?? [] });
});

it.each([2, 3, 4, 5])('projections loads with skillset-%i', async (number) => {
  const folder = temporaryFolder();
  cpSync(join(samples, 'projections'), folder, {
    recursive: true,
    filter: (path) => !/skillset(-\d)?\.json$/.test(path),
  });
  copyFileSync(join(samples, `projections/skillset-${number}.json`), join(folder, 'skillset.json'));
  const { errors, paths } = await checked(folder);
  expect(errors).toEqual([]);
  // Three of these read entities, which their skill no longer gives.
  expect(paths.filter((path) => !path.startsWith('/merged_content/entities'))).toEqual(DEAD_ENDS.projections);
});

it.each(files.filter((name) => /index(-\d)?\.json$/.test(name)))('%s is a valid index', (name) => {
  const { value, remarks } = readIndex(
    JSON.parse(readFileSync(join(samples, name), 'utf8').replace('{{index-name}}', 'named')),
  );
  expect(remarks.filter(isError)).toEqual([]);
  expect(value?.fields.filter(({ key }) => key)).toHaveLength(1);
});
