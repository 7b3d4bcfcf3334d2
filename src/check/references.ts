import type { DataSourceDefinition } from '../definitions/data-source.js';
import type { Kind } from '../definitions/file-names.js';
import type { IndexDefinition } from '../definitions/index-definition.js';
import type { IndexerDefinition } from '../definitions/indexer.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { errorAt, type Place, suggestionFor, warningAt } from '../definitions/schemas/remarks.js';
import type { SkillsetDefinition } from '../definitions/skillset.js';
import type { DefinitionFile } from './definition-file.js';

interface Definitions {
  datasource: DataSourceDefinition;
  skillset: SkillsetDefinition;
  index: IndexDefinition;
  indexer: IndexerDefinition;
}

export type Files = { [Each in Kind]: DefinitionFile<Definitions[Each]>[] };

/** An indexer's file, with its skillset's and all that the two name. */
export interface Linked {
  pipeline: PipelineDefinition;
  indexer: DefinitionFile<IndexerDefinition>;
  skillset?: DefinitionFile<SkillsetDefinition>;
}

/** Follows the names by which definitions refer to one another. It leaves out an indexer that lacks something. */
export function link(files: Files): Linked[] {
  const named = new Set<DefinitionFile<unknown>>(files.indexer);
  function follow<Each extends Kind>(
    from: DefinitionFile<unknown>,
    place: Place,
    kind: Each,
    name: string,
  ): DefinitionFile<Definitions[Each]> | undefined {
    const all: DefinitionFile<Definitions[Each]>[] = files[kind];
    const found = all.find((file) => file.name === name);
    if (found) named.add(found);
    else if (all.every((file) => file.name !== undefined)) {
      const advice =
        suggestionFor(
          name,
          all.map((file) => file.name as string),
        ) || `: the folder has no ${kind}.json`;
      from.add([errorAt(place, `there is no ${kind} "${name}"${advice}`)]);
    }
    return found;
  }
  const linked = files.indexer.flatMap((file): Linked[] => {
    if (!file.definition) return [];
    const { dataSourceName, targetIndexName, skillsetName } = file.definition;
    const dataSource = follow(file, ['dataSourceName'], 'datasource', dataSourceName)?.definition;
    const target = follow(file, ['targetIndexName'], 'index', targetIndexName)?.definition;
    const skillset = skillsetName === undefined ? undefined : follow(file, ['skillsetName'], 'skillset', skillsetName);
    const others = (skillset?.definition?.indexProjections?.selectors ?? []).flatMap((selector, at) => {
      const place = ['indexProjections', 'selectors', at, 'targetIndexName'];
      return (skillset && follow(skillset, place, 'index', selector.targetIndexName)?.definition) ?? [];
    });
    if (!dataSource || !target?.fields.some(({ key }) => key) || (skillsetName && !skillset?.definition)) return [];
    const indexes = [...new Set([target, ...others])];
    const pipeline = { indexer: file.definition, dataSource, skillset: skillset?.definition, indexes };
    return [{ pipeline, indexer: file, skillset }];
  });
  if (linked.length > 0 && linked.length === files.indexer.length) {
    for (const file of Object.values(files).flat()) {
      if (!named.has(file)) file.add([warningAt(['name'], `no indexer uses "${file.name}"`)]);
    }
  }
  return linked;
}
