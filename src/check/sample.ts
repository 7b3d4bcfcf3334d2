// The columns or properties of a source that is a folder on this machine, from its first records.
import { Cracker } from '../crack/cracker.js';
import { type ParsedDocument, parseMany, parseOne } from '../crack/parsing/parse.js';
import { isOneToMany } from '../definitions/indexer.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { mountOf, openSource } from '../sources/registry.js';
import type { FileSource, SourceItem, SourceSettings } from '../sources/source.js';
import { nodesReadBy } from '../sync/mapping/nodes-read.js';
import { parsesRecords, type SourceKnowledge } from './source-outline.js';

const MAX_FILES = 20;
const MAX_FOLDERS = 200;
const MAX_FILE_BYTES = 256 * 1024;

type Surroundings = Pick<SourceSettings, 'mounts' | 'baseFolder'>;

export async function learnOfSource(
  pipeline: PipelineDefinition,
  surroundings: Surroundings,
): Promise<SourceKnowledge> {
  const { dataSource, indexer } = pipeline;
  const { configuration } = indexer.parameters;
  const isLocal = dataSource.type === 'folder' || mountOf(dataSource, surroundings.mounts) !== undefined;
  const readsNodes = pipeline.skillset || indexer.fieldMappings.length + indexer.outputFieldMappings.length > 0;
  if (!isLocal || !readsNodes || !parsesRecords(configuration)) return { isLocal };
  let source: FileSource | undefined;
  try {
    const settings = { ...surroundings, ownPaths: [], signal: new AbortController().signal };
    source = (await openSource(dataSource, configuration, settings)) as FileSource;
    return { isLocal, sample: await sampleOf(source, pipeline) };
  } catch {
    // What is wrong with the documents is for the run to report.
    return { isLocal };
  } finally {
    await source?.close();
  }
}

async function sampleOf(source: FileSource, pipeline: PipelineDefinition): Promise<SourceKnowledge['sample']> {
  const hasHeader = pipeline.indexer.parameters.configuration.parsingMode === 'delimitedText';
  const names = new Set<string>();
  let [files, folders, isWhole] = [0, 0, true];
  for await (const { items } of source.list()) {
    for (const item of items.slice(0, Math.max(0, MAX_FILES - files))) {
      const isSmall = item.size <= MAX_FILE_BYTES;
      isWhole &&= isSmall || hasHeader;
      for await (const batch of recordsOf(source, item, pipeline)) {
        for (const { values } of batch) for (const name in values) names.add(name);
        if (!isSmall || hasHeader) break;
      }
    }
    files += items.length;
    if (files > MAX_FILES || ++folders > MAX_FOLDERS) return { names: [...names], isWhole: false };
  }
  return { names: [...names], isWhole: isWhole && names.size > 0 };
}

async function* recordsOf(
  source: FileSource,
  item: SourceItem,
  pipeline: PipelineDefinition,
): AsyncIterable<ParsedDocument[]> {
  const { configuration } = pipeline.indexer.parameters;
  if (isOneToMany(configuration)) {
    const file = { name: item.name, pieces: source.stream(item), isRead: nodesReadBy(pipeline) };
    yield* parseMany(configuration, file);
  } else if (item.size <= MAX_FILE_BYTES) {
    // JSON needs no parser process, so this cracker starts none.
    yield [await parseOne(configuration, { name: item.name, bytes: await source.read(item) }, new Cracker())];
  }
}
