// Microsoft's sample definitions, with nothing changed but their {{…}} values. The MySQL one is in tests/services.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import type { RunOptions } from '../../src/index.js';
import { serve } from '../models/support.js';
import { Project } from '../support/definitions.js';
import { AzureEmbeddingServer, ChatServer, embeddingOf, sendJson, WebSkillServer } from '../support/endpoints.js';

const samples = resolve(process.env.GRISTMILL_SAMPLES ?? '../shared/samples');
const documents = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, readFileSync(join(samples, 'documents', name))]));

const CONNECTION = 'DefaultEndpointsProtocol=https;AccountName=madeup;AccountKey=bWFkZSB1cA==;EndpointSuffix=invalid';
const SPEECH = 'Abraham Lincoln spoke in Pennsylvania of liberty and a new nation. The United Nations came much later.';

async function openSample(
  name: string,
  files: Record<string, string | Uint8Array>,
  variables: Record<string, string> = {},
) {
  const project = await Project.open({}, files);
  rmSync(project.definitions, { recursive: true });
  cpSync(join(samples, 'azure', name), project.definitions, { recursive: true });
  const store = join(project.root, 'knowledge');
  const options: RunOptions = {
    mounts: { '*': project.docs },
    knowledgeStore: store,
    variables: {
      blobContainer: 'docs',
      storageConnectionString: CONNECTION,
      storageConnection: CONNECTION,
      ...variables,
    },
  };
  const file = (kind: string) => join(project.definitions, `${kind}.json`);
  return {
    project,
    store,
    file,
    async run() {
      const report = await project.run(options);
      expect([report.status, report.errors]).toEqual(['succeeded', []]);
      const entries = await project.entries(report.index);
      return { report, entries, warnings: report.warnings.map(({ message }) => message).join('\n') };
    },
    query(statement: string): any[] {
      const tables = new Database(join(store, 'tables.db'), { readonly: true });
      onTestFinished(() => void tables.close());
      return tables.prepare(statement).all();
    },
    filesIn: (container: string) =>
      readdirSync(join(store, container), { recursive: true, encoding: 'utf8' }).filter((path) =>
        /\.(json|jpg)$/.test(path),
      ),
  };
}

test('hotel reviews end in related tables, and changing the last skill reruns it alone', async () => {
  const reviews = readFileSync(join(samples, 'azure/knowledge-store/hotel-reviews.csv'));
  const sample = await openSample('knowledge-store', { 'reviews.csv': reviews });
  const { entries, warnings } = await sample.run();
  const by = (user: string) => entries.find(({ reviews_username }) => reviews_username === user)!;
  expect(entries).toHaveLength(19);
  expect(by('guest01')).toMatchObject({
    language: 'en',
    sentiment: ['positive'],
    reviews_date: '2024-01-03T00:00:00.000Z',
  });
  expect(by('guest03')).toMatchObject({ sentiment: ['negative'], keyphrases: expect.arrayContaining(['carpet']) });
  expect(['05', '06', '08', '09', '10', '13', '14'].map((number) => by(`guest${number}`).language)).toEqual([
    'fr',
    'es',
    'de',
    'it',
    'pt',
    'sv',
    'ja',
  ]);
  expect(by('guest07').sentiment).toHaveLength(2);
  expect(warnings).toMatch(/"Language".*"language"/);

  const joined =
    sample.query(`SELECT reviews_username AS user, translatedText, hotelReviews3KeyPhrases.* FROM hotelReviews1Document
    JOIN hotelReviews2Pages USING (Documentid) JOIN hotelReviews3KeyPhrases USING (Pagesid)`);
  expect(joined).toHaveLength(entries.flatMap(({ keyphrases }) => keyphrases).length);
  expect(joined.find(({ user }) => user === 'guest05').translatedText).toMatch(/three nights/);
  const inline =
    sample.query(`SELECT hotelReviews6InlineProjectionKeyPhrases.Keyphrases AS phrase FROM hotelReviews4InlineProjectionDocument
    JOIN hotelReviews5InlineProjectionPages USING (Documentid) JOIN hotelReviews6InlineProjectionKeyPhrases USING (Pagesid)
    WHERE reviews_username = 'guest03'`);
  expect(inline.map(({ phrase }) => phrase).sort()).toEqual(by('guest03').keyphrases.sort());

  const skillset = JSON.parse(readFileSync(sample.file('skillset'), 'utf8'));
  skillset.skills.at(-1).inputs.push({ name: 'city', source: '/document/city' });
  rmSync(sample.file('skillset'));
  writeFileSync(sample.file('skillset'), JSON.stringify(skillset));
  const { report } = await sample.run();
  expect(Object.entries(report.skills).flatMap(([name, { ran }]) => (ran > 0 ? [[name, ran]] : []))).toEqual([
    ['#6', 19],
  ]);
  expect(sample.query('SELECT city FROM hotelReviews1Document')).toContainEqual({ city: 'Seattle' });
});

test('the skillset tutorial finds the text of a scan, names and key phrases', async () => {
  const sample = await openSample('skillset-tutorial', { 'speech.txt': SPEECH, ...documents('scanned-paragraph.pdf') });
  const { entries } = await sample.run();
  const [scan, speech] = entries.sort((a, b) => a.metadata_storage_name.localeCompare(b.metadata_storage_name));
  expect(scan).toMatchObject({ content: expect.stringContaining('JSON and Markdown'), language: 'English' });
  expect(scan.text.join(' ')).toContain('JSON and Markdown');
  expect(speech).toMatchObject({
    persons: ['Abraham Lincoln'],
    locations: ['Pennsylvania'],
    organizations: ['United Nations'],
  });
  expect(speech.keyPhrases).toContain('Abraham Lincoln');
});

test('the projections tutorial writes tables, objects and files, step by step', async () => {
  const sample = await openSample('projections', { 'speech.txt': SPEECH, ...documents('scanned-paragraph.pdf') });
  const step = (number: number) => {
    rmSync(sample.file('skillset'));
    cpSync(sample.file(`skillset-${number}`), sample.file('skillset'));
    return sample.run();
  };
  expect((await sample.run()).entries.map(({ content }) => content.trim())).toContain(SPEECH);
  await step(2);
  const phrases = sample.query(
    'SELECT * FROM kstoreProjectionDemoDocument JOIN kstoreProjectionDemoKeyPhrases USING (Documentid)',
  );
  expect(phrases.flatMap(Object.values)).toContain('Abraham Lincoln');
  await step(3);
  const container = 'kstore-projection-demo-objects';
  const objects = sample
    .filesIn(container)
    .map((path) => JSON.parse(readFileSync(join(sample.store, container, path), 'utf8')));
  expect(objects).toContainEqual(expect.objectContaining({ ocrText: [expect.stringContaining('JSON and Markdown')] }));
  await step(4);
  expect(sample.filesIn('kstore-projection-demo-images')).toEqual([expect.stringMatching(/normalized_images_0\.jpg$/)]);
  const { report } = await step(5);
  expect(report.skills['#5']).toMatchObject({ ran: 0, cached: 1 });
  expect(
    sample.query(
      'SELECT metadata_storage_name, ocrText FROM kstoreProjectionDemoCrossDocument JOIN kstoreProjectionDemoCrossReference USING (Id)',
    ),
  ).toEqual([
    { metadata_storage_name: 'scanned-paragraph.pdf', ocrText: expect.stringContaining('JSON and Markdown') },
  ]);
  expect([
    sample.filesIn('kstore-projection-demo-cross-object').length,
    sample.filesIn('kstore-projection-demo-cross-images').length,
  ]).toEqual([1, 1]);
});

test('the debugging tutorial runs, and its deliberate mistakes are named', async () => {
  const { entries, warnings } = await (await openSample('debug-sessions', { 'speech.txt': SPEECH })).run();
  expect(entries).toMatchObject([
    { language: 'en', organizations: [], translated_text: expect.stringContaining(SPEECH) },
  ]);
  expect(warnings).toMatch(/\/document\/merged_content\/organizations.*\/document\/organizations/);
  expect(warnings).toMatch(/\/document\/languageCode/);
});

test('a JSON array fills complex fields', async () => {
  const work = {
    ID: '1',
    composerName: 'Beethoven',
    workTitle: 'Symphony No. 5',
    conductorName: null,
    soloists: [{ name: 'piano' }],
  };
  const programs = [
    { id: 'x', programID: '3853', season: '1842-43', concerts: [{ Venue: 'Apollo Rooms' }], works: [work] },
    { programID: '5178' },
  ];
  const sample = await openSample('json-array', { 'programs.json': JSON.stringify({ programs }) });
  const { entries, report } = await sample.run();
  expect(entries).toMatchObject([
    { programID: '3853', works: [{ composerName: 'Beethoven', soloists: ['{"name":"piano"}'] }] },
    { works: [] },
  ]);
  expect((await sample.project.mill.search('beethoven', { index: report.index })).hits).toMatchObject([{ id: '3853' }]);
});

test('custom entities come from a URI', async () => {
  const list = JSON.parse(readFileSync(join(samples, 'azure/custom-entity-lookup/entities.json'), 'utf8'));
  const { url } = await serve((_request, response) => sendJson(response, list));
  const sample = await openSample(
    'custom-entity-lookup',
    { 'speech.txt': SPEECH },
    { entitiesDefinitionUri: `${url}/entities.json` },
  );
  const [speech] = (await sample.run()).entries;
  expect(speech.people).toEqual(['Abraham Lincoln']);
  expect(speech.entities).toContainEqual(
    expect.objectContaining({
      name: 'freedom',
      matches: [{ text: 'liberty', offset: 41, length: 7, matchDistance: 0 }],
    }),
  );
});

test('Spanish and French are translated', async () => {
  const files = {
    'a.txt': 'El museo está en el centro de la ciudad y abre todos los días.',
    'b.txt': 'Le musée possède une grande collection de peintures.',
  };
  const { entries } = await (await openSample('translation', files)).run();
  expect(entries).toMatchObject([
    { language: 'es', translated_text: expect.stringMatching(/museum.*city/) },
    { language: 'fr', translated_text: expect.stringMatching(/museum.*paintings/) },
  ]);
});

test('a picture gets tags, and what no local model gives is warned of', async () => {
  const { entries, warnings } = await (await openSample('image-analysis', documents('paper-page.jpg'))).run();
  expect(entries[0].tags[0]).toEqual({
    name: expect.stringMatching(/web site|menu|book|crossword/),
    confidence: expect.any(Number),
  });
  expect(warnings).toMatch(/caption/);
});

test('a web skill decrypts files for document extraction', async () => {
  const { 'benefit-options.pdf': pdf } = documents('benefit-options.pdf');
  const server = await WebSkillServer.start(() => ({
    decrypted_file_data: { $type: 'file', data: pdf.toString('base64') },
  }));
  const names = Object.fromEntries(
    ['datasource', 'skillset', 'index', 'indexer'].map((kind) => [`${kind}-name`, 'secrets']),
  );
  const variables = {
    ...names,
    'storage-container-name': 'docs',
    'function-uri': server.url,
    'function-code': 'made-up',
  };
  const { entries } = await (
    await openSample('web-api-decrypt', { 'plan.pdf': pdf.map((byte) => byte ^ 90) }, variables)
  ).run();
  expect(entries).toMatchObject([{ content: expect.stringContaining('Northwind Standard') }]);
  expect(server.records).toMatchObject([{ blobUrl: expect.stringMatching(/\/docs\/plan\.pdf$/) }]);
  expect(server.calls[0].path).toBe('/api/decrypt-blob-file?code=made-up');
});

test.each(['extraction', 'layout'])('%s, chat and embeddings project text and pictures', async (kind) => {
  const [embeddings, chat] = await Promise.all([
    AzureEmbeddingServer.start(),
    ChatServer.start(() => 'A company logo.'),
  ]);
  const sample = await openSample(`${kind}-chat-embedding`, documents('benefit-options.pdf'), {
    textEmbeddingModelUri: embeddings.url,
    textEmbeddingModelKey: 'made-up',
    textEmbeddingDeploymentId: 'large',
    textEmbeddingModelName: 'text-embedding-3-large',
    chatCompletionModelUri: chat.uri(),
    chatCompletionModelKey: 'made-up',
    imageProjectionContainer: 'pictures',
  });
  const { entries } = await sample.run();
  const passage = entries.find(({ content_text }) => content_text.includes('Northwind Standard'))!;
  expect(passage).toMatchObject({
    document_title: 'benefit-options.pdf',
    text_document_id: expect.any(String),
    image_document_id: null,
  });
  const expected = embeddingOf(passage.content_text, 3072);
  expect(Math.max(...expected.map((value, at) => Math.abs(value - passage.content_embedding[at])))).toBeLessThan(1e-6);
  const pictures = entries.filter(({ image_document_id }) => image_document_id);
  expect(new Set(pictures.map(({ content_text }) => content_text))).toEqual(new Set(['A company logo.']));
  expect(pictures.map(({ content_path }) => content_path.replace(/^pictures\//, '')).sort()).toEqual(
    sample.filesIn('pictures').sort(),
  );
  expect(chat.prompts[0]).toMatchObject({
    user: 'Please describe this image.',
    image: expect.stringMatching(/^data:image\/jpeg/),
  });
});

test('the example in the docs ends in three related tables', async () => {
  const project = await Project.open();
  const example = join(import.meta.dirname, '../../examples/hotel-reviews/definitions');
  expect((await project.cli(['check', example, '--strict'])).code).toBe(0);
  expect((await project.cli(['run', example, '--knowledge-store', 'tables'])).code).toBe(0);
  const found = await project.cli([
    'search',
    'charged twice',
    '--index',
    'reviews',
    '--filter',
    'rating le 2',
    '--json',
  ]);
  expect(JSON.parse(found.stdout).hits[0]).toMatchObject({ id: 'guest15', title: 'Billing nightmare' });
  const tables = new Database(join(project.root, 'tables/tables.db'), { readonly: true });
  const rows = tables
    .prepare('SELECT title, sentiment, phrase FROM reviews JOIN pages USING (reviewId) JOIN phrases USING (pageId)')
    .all();
  tables.close();
  expect(rows).toContainEqual({ title: 'Never again', sentiment: 'negative', phrase: 'carpet' });
});
