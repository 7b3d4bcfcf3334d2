import { join } from 'node:path';
import { type DataSourceDefinition, holdsFiles } from '../definitions/data-source.js';
import type { Kind } from '../definitions/file-names.js';
import type { Finding, PipelineDefinition } from '../definitions/pipeline.js';
import { readDataSource } from '../definitions/schemas/data-source.js';
import { readIndex } from '../definitions/schemas/index-definition.js';
import { readIndexer } from '../definitions/schemas/indexer.js';
import type { Read } from '../definitions/schemas/read.js';
import { errorAt, isError, type Remark } from '../definitions/schemas/remarks.js';
import { readSkillset } from '../definitions/schemas/skillset.js';
import { DefinitionFile } from './definition-file.js';
import { readFolder } from './folder.js';
import { checkIndexer } from './indexer.js';
import { checkPipeline } from './pipeline.js';
import { type Files, link } from './references.js';
import { learnOfSource } from './sample.js';
import type { CheckSettings } from './settings.js';
import { checkSkillset } from './skillset.js';
import { readsCredentials } from './unread.js';
import { Variables } from './variables.js';

export type { CheckSettings } from './settings.js';

export interface Loaded {
  /** One for each indexer, by file name. Empty if any finding is an error. */
  pipelines: PipelineDefinition[];
  findings: Finding[];
}

/** Reads and checks the definitions in an absolute folder. It contacts nothing, and runs no user's code. */
export async function loadDefinitions(folder: string, settings: CheckSettings): Promise<Loaded> {
  const listed = await readFolder(folder, new Variables(settings.variables));
  const readAll = <Definition>(
    kind: Kind,
    read: (given: unknown) => Read<Definition>,
  ): Promise<DefinitionFile<Definition>[]> =>
    Promise.all(listed.files[kind].map((json) => DefinitionFile.read(json, kind, read, settings)));
  const files: Files = {
    datasource: await readAll('datasource', readDataSource),
    skillset: await readAll('skillset', readSkillset),
    index: await readAll('index', readIndex),
    indexer: await readAll('indexer', readIndexer),
  };
  const surroundings = { ...settings, baseFolder: folder };
  for (const file of files.datasource) if (file.definition) file.add(missingCredentials(file.definition, settings));
  for (const file of files.skillset) if (file.definition) file.add(await checkSkillset(file.definition, surroundings));
  for (const file of files.indexer) if (file.definition) file.add(checkIndexer(file.definition));

  const linked = link(files);
  for (const { pipeline, indexer, skillset } of linked) {
    const remarks = await checkPipeline(pipeline, surroundings, (one) => learnOfSource(one, surroundings));
    const isShared = linked.some((other) => other.skillset === skillset && other.indexer !== indexer);
    const under = isShared ? `with indexer "${pipeline.indexer.name}", ` : '';
    indexer.add(remarks.indexer);
    skillset?.add(remarks.skillset.map((remark) => ({ ...remark, message: `${under}${remark.message}` })));
  }

  const findings = [
    ...listed.findings,
    ...Object.values(files)
      .flat()
      .flatMap((file) => file.findings()),
  ];
  if (files.indexer.length === 0) {
    const message = `there is no such file. A folder of definitions has datasource.json, index.json, indexer.json and, for skills, skillset.json`;
    findings.unshift({ severity: 'error', file: join(folder, 'indexer.json'), line: 1, column: 1, path: '', message });
  }
  return { pipelines: findings.some(isError) ? [] : linked.map(({ pipeline }) => pipeline), findings };
}

/** An export holds `null`, or a word in angle brackets, in place of a secret. S3 has credentials of its own. */
function missingCredentials(source: DataSourceDefinition, settings: CheckSettings): Remark[] {
  const isGiven = !/^\s*(<\w+>)?\s*$/.test(source.credentials.connectionString ?? '');
  if (isGiven || source.type === 's3' || !readsCredentials(source, settings)) return [];
  const mount = holdsFiles(source) ? `, or let a folder stand in with --mount "${source.container.name}=DIR"` : '';
  return [errorAt(['credentials', 'connectionString'], `the source has no connection string: give one${mount}`)];
}
