import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { GristmillError, hasCode } from '../definitions/errors.js';
import { KINDS, type Kind, kindOfFile } from '../definitions/file-names.js';
import { type FieldDefinition, INDEX_NAME, isVectorField } from '../definitions/index-definition.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { POLICY_PREFIX } from '../definitions/schemas/data-source.js';
import { ENGLISH_MODEL } from '../models/defaults.js';
import { canonicalPath } from '../sources/paths.js';
import { defaultPipeline } from '../sync/ingest/default-pipeline.js';
import { indexNameOf } from '../sync/ingest/options.js';
import { ENGLISH_DIMENSIONS } from './vector-shapes.js';

export interface InitOptions {
  /** The folder of documents. Default: `docs` in the working folder. */
  source?: string;
  /** Default: the name of the definitions' folder. */
  index?: string;
  /** False leaves the embedding skill out. */
  embed?: boolean;
}

/** Writes the default pipeline as definitions to edit, and returns the files' paths. It overwrites nothing. */
export async function writeDefaultDefinitions(folder: string, options: InitOptions): Promise<string[]> {
  const target = canonicalPath(folder);
  const { source = 'docs', index = indexNameFrom(basename(target)), embed = true } = options;
  const model = embed ? { reference: ENGLISH_MODEL, dimensions: ENGLISH_DIMENSIONS } : undefined;
  const documents = relative(target, canonicalPath(source)).replaceAll(sep, '/') || '.';
  const definitions = inAzureForm(defaultPipeline(indexNameOf({ index }), model, documents));
  const paths = KINDS.map((kind) => join(target, `${kind}.json`));
  await mkdir(target, { recursive: true }).catch((error: unknown) => {
    throw hasCode(error, 'EEXIST', 'ENOTDIR') ? new GristmillError('invalid', `${target} is not a folder`) : error;
  });
  const taken = (await readdir(target)).find(kindOfFile);
  if (taken)
    throw new GristmillError(
      'invalid',
      `${join(target, taken)} exists already: give init a folder without definitions`,
    );
  for (const [at, kind] of KINDS.entries()) await writeFile(paths[at], readableJson(definitions[kind]), { flag: 'wx' });
  return paths;
}

/** Undefined where nothing of the folder's name is left. */
function indexNameFrom(folderName: string): string | undefined {
  const words = folderName
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9][a-z0-9_]*/g);
  const name = words?.join('-') ?? '';
  return INDEX_NAME.test(name) ? name : undefined;
}

function inAzureForm({ dataSource, skillset, indexes: [index], indexer }: PipelineDefinition): Record<Kind, unknown> {
  const { credentials, dataDeletionDetectionPolicy: policy, ...source } = dataSource;
  return {
    datasource: { ...source, dataDeletionDetectionPolicy: { '@odata.type': `${POLICY_PREFIX}${policy?.kind}` } },
    skillset,
    index: { ...index, fields: index.fields.map(withExplicitAttributes) },
    indexer,
  };
}

/** In Azure's JSON, an attribute that is absent is true. */
function withExplicitAttributes(field: FieldDefinition): object {
  if (isVectorField(field)) return field;
  const { name, type, key, searchable = false, filterable = false, sortable = false, facetable = false } = field;
  return { name, type, key, searchable, filterable, sortable, facetable, retrievable: field.retrievable ?? false };
}

/** A short object that holds no other takes one line. */
function readableJson(value: unknown): string {
  const oneLine = (object: string): string => object.replace(/\n\s*/g, ' ');
  const flatObject = /\{\n(?:[^{}[\]\n]*\n){1,3}\s*\}/g;
  return `${JSON.stringify(value, null, 2).replace(flatObject, oneLine)}\n`;
}
