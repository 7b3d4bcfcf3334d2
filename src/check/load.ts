import type { Finding, PipelineDefinition } from '../definitions/pipeline.js';
import { readDataSource } from '../definitions/schemas/data-source.js';
import { readIndex } from '../definitions/schemas/index-definition.js';
import { readIndexer } from '../definitions/schemas/indexer.js';
import type { Read } from '../definitions/schemas/read.js';
import { errorAt, isError } from '../definitions/schemas/remarks.js';
import { readSkillset } from '../definitions/schemas/skillset.js';
import type { ModelChoices } from '../definitions/skill.js';
import type { SkillRegistry } from '../skills/services.js';
import type { SourceSettings } from '../sources/registry.js';
import { readFolder } from './folder.js';
import type { JsonFile } from './json-file.js';
import { Variables } from './variables.js';

export interface CheckSettings extends ModelChoices, Pick<SourceSettings, 'mounts'> {
  /** Every skill type that definitions may use. */
  skills: SkillRegistry;
  /** The values of `{{name}}`. */
  variables: Readonly<Record<string, string | undefined>>;
  /** False where no source will be opened, so that its credentials need not be filled in. */
  opensSources: boolean;
}

export interface Loaded {
  /** One for each indexer, by file name. Empty if any finding is an error. */
  pipelines: PipelineDefinition[];
  findings: Finding[];
}

/** Reads and checks the definitions in an absolute folder. It contacts nothing, and runs no user's code. */
export async function loadDefinitions(folder: string, settings: CheckSettings): Promise<Loaded> {
  const { files, findings } = await readFolder(folder, new Variables(settings.variables));
  const readAll = <Definition>(list: JsonFile[], read: (given: unknown) => Read<Definition>): Definition[] =>
    list.flatMap((file) => {
      if (file.fault) findings.push(file.fault);
      if (file.fault) return [];
      for (const { place } of file.gaps)
        if (place[0] === 'knowledgeStore' && place.length === 2) delete Object(file.value).knowledgeStore[place[1]];
      const { value, remarks } = read(file.value);
      findings.push(...remarks.map((remark) => file.locate(remark)));
      return value ? [value] : [];
    });
  const sources = readAll(files.datasource, readDataSource);
  const skillsets = readAll(files.skillset, readSkillset);
  const indexes = readAll(files.index, readIndex);
  const pipelines = readAll(files.indexer, readIndexer).map((indexer) => {
    const named = <Named extends { name: string }>(all: Named[], name: string): Named => {
      const found = all.find((one) => one.name === name);
      if (!found) findings.push(files.indexer[0].locate(errorAt([], `nothing valid is named "${name}"`)));
      return found as Named;
    };
    const skillset = indexer.skillsetName ? named(skillsets, indexer.skillsetName) : undefined;
    const targets = [indexer, ...(skillset?.indexProjections?.selectors ?? [])].map((one) => one.targetIndexName);
    const dataSource = named(sources, indexer.dataSourceName);
    return { indexer, dataSource, skillset, indexes: [...new Set(targets)].map((name) => named(indexes, name)) };
  });
  return { pipelines: findings.some(isError) ? [] : pipelines, findings };
}
