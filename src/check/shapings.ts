// Where a skillset reads from the enrichment tree.
import type { Place, Remark } from '../definitions/schemas/remarks.js';
import { errorAt, repeatsAmong } from '../definitions/schemas/remarks.js';
import type {
  BlobProjection,
  InputDefinition,
  Shaping,
  SkillsetDefinition,
  TableProjection,
} from '../definitions/skillset.js';
import { pathsRead } from '../enrich/inputs.js';
import { parsePath } from '../enrich/path.js';
import { attempt } from './attempt.js';

/** Stands for a path that does not parse, so that all else can still be checked. */
export const NO_PATH = '/document/?';

export function* eachProjection({
  knowledgeStore,
}: SkillsetDefinition): Iterable<[TableProjection | BlobProjection, Place]> {
  for (const [group, projections] of (knowledgeStore?.projections ?? []).entries()) {
    for (const kind of ['tables', 'objects', 'files'] as const) {
      for (const [at, one] of projections[kind].entries())
        yield [one, ['knowledgeStore', 'projections', group, kind, at]];
    }
  }
}

/** `text` if it parses. Otherwise the fault goes to `remarks`. */
export function parsable(text: string, place: Place, remarks: Remark[], mayBeExpression: boolean = false): string {
  const faults = attempt(place, () => (mayBeExpression ? pathsRead({ source: text }) : parsePath(text)));
  remarks.push(...faults);
  return faults.length > 0 ? NO_PATH : text;
}

/** A copy in which every path and expression parses. Those that did not, and repeated names, go to `remarks`. */
export function withParsablePaths(original: SkillsetDefinition, remarks: Remark[]): SkillsetDefinition {
  const skillset = structuredClone(original);
  function mend(shaping: Shaping, place: Place, mayBeExpression: boolean): void {
    if ('source' in shaping) {
      shaping.source = parsable(shaping.source, [...place, 'source'], remarks, mayBeExpression);
    } else {
      shaping.sourceContext = parsable(shaping.sourceContext, [...place, 'sourceContext'], remarks);
      mendAll(shaping.inputs, [...place, 'inputs']);
    }
  }
  function mendAll(inputs: InputDefinition[], place: Place): void {
    for (const at of repeatsAmong(inputs.map(({ name }) => name))) {
      remarks.push(errorAt([...place, at, 'name'], `"${inputs[at].name}" is given twice`));
    }
    for (const [at, input] of inputs.entries()) mend(input, [...place, at], true);
  }
  for (const [at, skill] of skillset.skills.entries()) {
    skill.context &&= parsable(skill.context, ['skills', at, 'context'], remarks);
    mendAll(skill.inputs, ['skills', at, 'inputs']);
  }
  for (const [at, selector] of (skillset.indexProjections?.selectors ?? []).entries()) {
    const place = ['indexProjections', 'selectors', at];
    selector.sourceContext = parsable(selector.sourceContext, [...place, 'sourceContext'], remarks);
    mendAll(selector.mappings, [...place, 'mappings']);
  }
  for (const [projection, place] of eachProjection(skillset)) mend(projection, place, false);
  return skillset;
}
