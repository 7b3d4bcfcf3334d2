// Runs one skill over files as a user would: through definitions and the library's `run`.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gristmill } from '#dist/index.js';
import { createWorkspace, SAMPLE_DOCUMENTS } from '../lib/workspace.js';

export const LABELLED = join(SAMPLE_DOCUMENTS, '../labelled');
const workspace = createWorkspace();

/** The same items every time, and a smaller sample is part of a larger. */
export function sampleOf(items, limit) {
  return items
    .map((item, place) => ({ item, rank: createHash('sha256').update(String(place)).digest('hex') }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, limit)
    .map(({ item }) => item);
}

/**
 * `files` is content by name, and `outputs` a path by field. Gives each file's fields by its name, and the seconds
 * of the whole run. A first run on one file keeps the download of the model out of them.
 */
export async function runSkill({ files, ...rest }) {
  await runOnce({ files: Object.fromEntries(Object.entries(files).slice(0, 1)), ...rest });
  return runOnce({ files, ...rest });
}

async function runOnce({ skill, files, outputs, configuration, models }) {
  const root = mkdtempSync(join(workspace, 'skill-'));
  const write = (folder, name, content) => {
    mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, folder, name), content);
  };
  const fields = ['metadata_storage_name', ...Object.keys(outputs)].map((name) => ({ name, type: 'Edm.String' }));
  const definitions = {
    datasource: { type: 'folder', container: { name: '../files' } },
    skillset: { skills: [skill] },
    index: { fields: [{ name: 'id', type: 'Edm.String', key: true }, ...fields] },
    indexer: {
      dataSourceName: 'bench',
      skillsetName: 'bench',
      targetIndexName: 'bench',
      parameters: { configuration },
      outputFieldMappings: Object.entries(outputs).map(([targetFieldName, sourceFieldName]) => ({
        sourceFieldName,
        targetFieldName,
      })),
    },
  };
  for (const [kind, definition] of Object.entries(definitions)) {
    write('definitions', `${kind}.json`, JSON.stringify({ name: 'bench', ...definition }));
  }
  for (const [name, content] of Object.entries(files)) write('files', name, content);

  const mill = await Gristmill.open({ data: join(root, 'data') });
  try {
    const started = performance.now();
    const { errors, warnings } = await mill.run(join(root, 'definitions'), { models });
    const seconds = (performance.now() - started) / 1000;
    assert.deepEqual(errors, []);
    const { hits } = await mill.search('*', { index: 'bench', top: Object.keys(files).length });
    return { seconds, warnings, entries: new Map(hits.map(({ fields }) => [fields.metadata_storage_name, fields])) };
  } finally {
    await mill.close();
  }
}
