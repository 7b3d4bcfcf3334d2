// What runs here and would be refused by Azure.
import { keyFieldOf } from '../definitions/index-definition.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { type Remark, warningAt } from '../definitions/schemas/remarks.js';
import { equalButForCase } from '../enrich/path.js';

const OWN_SOURCE_TYPES = ['s3', 'postgresql', 'sqlite'];
const URL_PARAMETERS = ['uri', 'resourceUri', 'entitiesDefinitionUri'];
const MAX_SKILLS = 30;
const MAX_DIMENSIONS = 4096;

/** One warning at most. A pipeline that reads a folder, as that of `init` does, was never meant for Azure. */
export function cloudRefusals(pipeline: PipelineDefinition): Remark[] {
  if (pipeline.dataSource.type === 'folder') return [];
  const refusals = [...new Set(refusalsOf(pipeline))];
  return refusals.length > 0 ? [warningAt([], `Azure would refuse ${refusals.join('; ')}`)] : [];
}

function* refusalsOf({ dataSource, skillset, indexes, indexer }: PipelineDefinition): Iterable<string> {
  const { skills = [], indexProjections } = skillset ?? {};
  if (OWN_SOURCE_TYPES.includes(dataSource.type)) yield `the source type ${dataSource.type}`;
  if (indexer.parameters.configuration.parsingMode === 'structured') yield 'the parsing mode structured';
  if (skills.length > MAX_SKILLS) yield `more than ${MAX_SKILLS} skills`;
  for (const skill of skills) {
    if (!skill['@odata.type'].startsWith('#Microsoft.')) yield `the skill type ${skill['@odata.type']}`;
    const name = URL_PARAMETERS.find(
      (one) => typeof skill[one] === 'string' && !/^\s*(https:|\{\{|$)/i.test(skill[one]),
    );
    if (name) yield `the "${name}" of skill "${skill.name}", which is not https`;
  }
  for (const index of indexes) {
    if (index.languageField) yield '"languageField"';
    if (index.weights) yield '"weights"';
    if (index.fields.some(({ dimensions = 0 }) => dimensions > MAX_DIMENSIONS))
      yield `more than ${MAX_DIMENSIONS} dimensions`;
    const key = keyFieldOf(index);
    for (const { targetIndexName, mappings } of indexProjections?.selectors ?? []) {
      if (targetIndexName !== index.name || !key) continue;
      if (mappings.some(({ name }) => equalButForCase(name, key.name))) yield 'a projection that fills the key';
      if (key.analyzer !== 'keyword') yield `projections into "${index.name}", whose key lacks the analyzer "keyword"`;
    }
  }
}
