import { basename } from 'node:path';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError, messageOf } from '../../definitions/errors.js';
import type { FieldValue } from '../../definitions/index-definition.js';
import type { SkillTally } from '../../definitions/job.js';
import type { PipelineDefinition } from '../../definitions/pipeline.js';
import { Enrichment, type SkillCall } from '../../enrich/enrichment.js';
import { Executor } from '../../enrich/executor.js';
import { formatPath } from '../../enrich/path.js';
import { emptyTallies } from '../../enrich/planner.js';
import type { FileSource, Source, SourceItem } from '../../sources/source.js';
import { projectDocument, treeOf } from '../building/document-builder.js';
import { compilePipeline } from '../pipeline.js';
import type { ItemReader, SourceDocument } from '../reading/reader.js';
import type { Toolkit } from '../toolkit.js';
import { feedOf } from './feed.js';

export interface Inspection {
  key: string;
  /** Every child of `/document` that the source gave, then every node that a skill wrote. */
  tree: { path: string; value: unknown; skill?: string }[];
  calls: SkillCall[];
  skills: Record<string, SkillTally>;
  /** What the indexes would get. */
  entries: { index: string; fields: Record<string, FieldValue | Float32Array> }[];
  warnings: string[];
  error?: string;
}

export interface Inspected {
  source: FileSource;
  item: SourceItem;
  /** Which of the file's documents, from 1. */
  ordinal: number;
  maxFileBytes: number;
}

/** Runs one document through a pipeline, without the cache, and writes nothing. */
export async function inspect(
  definition: PipelineDefinition,
  inspected: Inspected,
  toolkit: Toolkit,
): Promise<Inspection> {
  const pipeline = await compilePipeline(definition, toolkit.planSettings());
  const feed = feedOf(inspected.source, definition, toolkit.cracker, inspected.maxFileBytes, () => true);
  const document = await readDocument(feed, inspected);
  if (document.error !== undefined) throw new GristmillError('corrupt', `${document.place}: ${document.error}`);
  const key = pipeline.mapFields(document.values);

  const calls: SkillCall[] = [];
  const enrichment = new Enrichment(treeOf(pipeline, document, key), calls);
  const skills = emptyTallies(pipeline.plan);
  await new Executor({ plan: pipeline.plan, tallies: skills, signal: toolkit.signal }).enrich(enrichment);
  let entries: Inspection['entries'] = [];
  try {
    const built =
      enrichment.error === undefined && projectDocument(pipeline, enrichment, key, digestOf(document.values));
    entries = (built ? built.entries : []).flatMap((list, at) =>
      list.map(({ fields, vectors }) => ({ index: pipeline.indexes[at].name, fields: { ...vectors, ...fields } })),
    );
  } catch (error) {
    enrichment.error = messageOf(error);
  }
  const own = Object.entries(document.values).filter(([, value]) => value !== undefined);
  const tree = [
    ...own.map(([name, value]) => ({ path: formatPath([name]), value })),
    ...[...enrichment.tree.attached()].map(({ path, value, writer }) => ({
      path: formatPath(path),
      value,
      skill: writer,
    })),
  ];
  if (document.deleted) entries = [];
  const deletion = document.deleted ? ['the source marks this document as deleted'] : [];
  const warnings = [...deletion, ...new Set([...(document.warnings ?? []), ...enrichment.warnings])];
  return { key, tree, calls, skills, entries, warnings, error: enrichment.error };
}

async function readDocument(
  { source, reader }: { source: Source; reader: ItemReader },
  { item, ordinal }: Inspected,
): Promise<SourceDocument> {
  const opened = await ('open' in reader ? reader.open(source, item) : reader.read(item, undefined));
  const found = 'parse' in opened ? await opened.parse(true) : opened;
  if (found && 'skipReason' in found)
    throw new GristmillError('unsupported', `${item.path} is skipped: ${found.skipReason}`);
  let count = 0;
  for await (const batch of found && 'batches' in found ? found.batches : [[found as SourceDocument]]) {
    if (ordinal <= count + batch.length) return batch[ordinal - count - 1];
    count += batch.length;
  }
  throw new GristmillError('notFound', `There is no document ${ordinal} in ${basename(item.path)}, which has ${count}`);
}
