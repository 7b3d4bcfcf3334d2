import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { holdsFiles } from '../definitions/data-source.js';
import { GristmillError } from '../definitions/errors.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { ENGLISH_MODEL } from '../models/defaults.js';
import { canonicalPath } from '../sources/paths.js';
import { openOneFile } from '../sources/registry.js';
import { type Inspection, inspect } from '../sync/indexer/inspect.js';
import { defaultPipeline } from '../sync/ingest/default-pipeline.js';
import { DEFAULT_INDEX } from '../sync/ingest/options.js';
import { Toolkit } from '../sync/toolkit.js';
import { checkSettingsOf, type Definitions, validDefinitions } from './definitions.js';
import { type Folders, type RunOptions, settingsOf } from './indexers.js';

export interface InspectOptions extends Omit<RunOptions, 'knowledgeStore' | 'azureCredential' | 'onProgress'> {
  /** A folder of definitions. Default: the pipeline of `ingest`. */
  definitions?: string;
  /** Which of the file's documents, from 1. Default 1. */
  document?: number;
  /** False leaves the embedding skill out of the default pipeline. */
  embed?: boolean;
}

export async function inspectFile(file: string, options: InspectOptions, folders: Folders): Promise<Inspection> {
  const { definitions: folder, document: ordinal = 1, embed = true } = options;
  const path = canonicalPath(file);
  if (!existsSync(path) || !statSync(path).isFile()) throw new GristmillError('notFound', `${file} is not a file`);
  if (!Number.isInteger(ordinal) || ordinal < 1) throw new GristmillError('invalid', 'Documents count from 1');
  if (folder !== undefined && !embed)
    throw new GristmillError('invalid', '--no-embed applies to the default pipeline alone');
  const definitions: Definitions =
    folder === undefined
      ? { ...checkSettingsOf(options), baseFolder: process.cwd(), pipelines: [], findings: [], indexerNames: [] }
      : await validDefinitions(folder, options, false);
  if (definitions.pipelines.length > 1)
    throw new GristmillError('invalid', `${folder} has several indexers: name one with --indexer`);
  const settings = settingsOf(folders, definitions, options);

  return Toolkit.use(settings, async (toolkit) => {
    const embedder =
      !folder && embed ? await toolkit.embedder(toolkit.modelFor(ENGLISH_MODEL) ?? ENGLISH_MODEL) : undefined;
    const definition = forFile(
      definitions.pipelines[0] ?? defaultPipeline(DEFAULT_INDEX, embedder?.model, dirname(path)),
    );
    const { source, item } = await openOneFile(path, definition.dataSource, { ...settings, signal: toolkit.signal });
    const inspection = await inspect(
      definition,
      { source, item, ordinal, maxFileBytes: settings.maxFileBytes },
      toolkit,
    );
    return {
      ...inspection,
      warnings: [...settings.warnings.map(({ id, message }) => `${id}: ${message}`), ...inspection.warnings],
    };
  });
}

/** For a database's pipeline, the file holds one record as JSON. */
function forFile(definition: PipelineDefinition): PipelineDefinition {
  if (holdsFiles(definition.dataSource)) return definition;
  const { indexer } = definition;
  return {
    ...definition,
    indexer: { ...indexer, parameters: { ...indexer.parameters, configuration: { parsingMode: 'json' } } },
  };
}
