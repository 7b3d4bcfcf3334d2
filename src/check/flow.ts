// Follows the data from the source, through the skills, to the index and the knowledge store.
import type { IndexDefinition } from '../definitions/index-definition.js';
import { outputTargetOf } from '../definitions/indexer.js';
import type { PipelineDefinition } from '../definitions/pipeline.js';
import { errorAt, type Place, type Remark, warningAt } from '../definitions/schemas/remarks.js';
import { describeShape, fitsShape, type Shape } from '../definitions/shape.js';
import { ANY_NAME, type ModelChoices } from '../definitions/skill.js';
import type { InputDefinition, Shaping, SkillsetDefinition } from '../definitions/skillset.js';
import { pathsRead } from '../enrich/inputs.js';
import { EACH, equalButForCase, formatPath, type Path, parsePath } from '../enrich/path.js';
import { graphOf, type SkillNode } from '../enrich/skill-graph.js';
import type { Skill } from '../skills/services.js';
import { sourcePathOf, targetNameOf } from '../sync/mapping/field-mappings.js';
import { findField } from '../sync/mapping/fields.js';
import { exampleOf, fieldMisfits } from './field-fit.js';
import { PathFinder } from './path-finder.js';
import { eachProjection } from './shapings.js';
import { outlineOfSource, type SourceKnowledge } from './source-outline.js';
import { vectorShapeOf } from './vector-shapes.js';

const SHAPER = '#Microsoft.Skills.Util.ShaperSkill';

export interface FlowSettings extends ModelChoices {
  knowledge: SourceKnowledge;
  /** The type of each skill, where it has one. */
  types: readonly (Skill | undefined)[];
}

/** Every path of `pipeline` must parse. */
export function checkFlow(
  pipeline: PipelineDefinition,
  settings: FlowSettings,
): Record<'indexer' | 'skillset', Remark[]> {
  const { indexer, skillset = { name: '', skills: [] }, indexes } = pipeline;
  const source = outlineOfSource(pipeline, settings.knowledge);
  const expectations = {
    expected: expectedOfSource(pipeline),
    storesImages: !!skillset.knowledgeStore?.projections.some(({ files }) => files.length > 0),
  };
  const onIndexer: Remark[] = [];
  const onSkillset: Remark[] = [];

  const unmapped = new PathFinder(source, { ...expectations, expected: new Set(indexes[0].fields.map(lowerName)) });
  const mapped = indexer.fieldMappings.map((mapping, at) => {
    const path = sourcePathOf(mapping);
    const complaint = unmapped.complaintOf(path, false);
    if (complaint) onIndexer.push(warningAt(['fieldMappings', at, 'sourceFieldName'], complaint));
    return { mapping, from: unmapped.nodeAt(path) };
  });
  for (const { mapping, from } of mapped) {
    const target = targetNameOf(mapping, indexes[0]);
    const isOccasional = from.traits.isOccasional || from.traits.isPresumed;
    for (const name of [target, mapping.targetFieldName ?? target]) {
      source.root.add(name, mapping.mappingFunction ? 'any' : from.shape, { isOccasional });
    }
  }

  const flow = new Flow(new PathFinder(source, expectations), settings);
  const { ordered } = graphOf(skillset.skills);
  const positioned = ordered.map((node) => [node, skillset.skills.indexOf(node.skill)] as const);
  for (const [node, at] of positioned) onSkillset.push(...flow.attachOutputs(node, at));
  for (const [node, at] of positioned) onSkillset.push(...flow.checkInputs(node, at));
  onSkillset.push(...flow.checkProjections(skillset, indexes));
  for (const [at, mapping] of indexer.outputFieldMappings.entries()) {
    const place = ['outputFieldMappings', at];
    const shaping = { source: mapping.sourceFieldName };
    onIndexer.push(...flow.deadEnds(pathsRead(shaping), [...place, 'sourceFieldName']));
    const field = findField(indexes[0], outputTargetOf(mapping));
    if (field && !mapping.mappingFunction) onIndexer.push(...fieldMisfits(flow.shapeOf(shaping, []), field, place));
  }
  return { indexer: onIndexer, skillset: onSkillset };
}

function lowerName({ name }: { name: string }): string {
  return name.toLowerCase();
}

/** The sources of field mappings, and the fields that no mapping fills. */
function expectedOfSource({ indexer, indexes: [index] }: PipelineDefinition): Set<string> {
  const filled = new Set(indexer.outputFieldMappings.map((mapping) => outputTargetOf(mapping).toLowerCase()));
  const sources = indexer.fieldMappings.map((mapping) => sourcePathOf(mapping)[0]?.toLowerCase());
  return new Set([...sources, ...index.fields.map(lowerName).filter((name) => !filled.has(name))]);
}

class Flow {
  constructor(
    private readonly finder: PathFinder,
    private readonly settings: FlowSettings,
  ) {}

  *attachOutputs(writer: SkillNode, position: number): Iterable<Remark> {
    const { skill, context } = writer;
    const type = this.settings.types[position];
    const parent = this.finder.nodeAt(context, true);
    for (const [at, { name, targetName = name }] of skill.outputs.entries()) {
      const declared = (type && memberOf(type.outputs, name)) ?? 'any';
      let shape = declared === 'vector' ? vectorShapeOf(skill, type, this.settings) : declared;
      if (skill['@odata.type'] === SHAPER) shape = this.objectOf(skill.inputs, [context]);
      const taken = parent.child(targetName);
      if (taken && !taken.traits.writer && !taken.traits.isPresumed) {
        const clash = `skill "${skill.name}" writes ${formatPath(taken.path)}, which ${taken.traits.isOccasional ? 'documents may have' : 'exists'} already`;
        const remarkAt = taken.traits.isOccasional ? warningAt : errorAt;
        yield remarkAt(['skills', position, 'outputs', at], `${clash}. Nodes never change: choose another targetName`);
      }
      if (!taken?.traits.writer) parent.add(targetName, shape, { writer, output: name });
    }
  }

  *checkInputs({ skill, context }: SkillNode, position: number): Iterable<Remark> {
    const type = this.settings.types[position];
    yield* this.deadEnds([context], ['skills', position, 'context']);
    for (const [at, input] of skill.inputs.entries()) {
      const place = ['skills', position, 'inputs', at];
      yield* this.checkShaping(input, place);
      const wanted = type && memberOf(type.inputs, input.name)?.shape;
      const given = this.shapeOf(input, [context]);
      if (!wanted || given === 'any' || fitsShape(exampleOf(given), wanted)) continue;
      const isFannedOut = 'source' in input && input.source.includes(EACH) && !Array.isArray(wanted);
      const advice = isFannedOut ? '. To run it for each element, put the same * in its context' : '';
      const message = `takes ${describeShape(wanted)} as "${input.name}", and gets ${describeShape(given)}${advice}`;
      yield warningAt(place, `skill "${skill.name}" ${message}`);
    }
  }

  *checkProjections(skillset: SkillsetDefinition, indexes: readonly IndexDefinition[]): Iterable<Remark> {
    for (const [position, selector] of (skillset.indexProjections?.selectors ?? []).entries()) {
      const context = parsePath(selector.sourceContext);
      const index = indexes.find(({ name }) => name === selector.targetIndexName);
      yield* this.deadEnds([context], ['indexProjections', 'selectors', position, 'sourceContext']);
      for (const [at, mapping] of selector.mappings.entries()) {
        const place = ['indexProjections', 'selectors', position, 'mappings', at];
        yield* this.checkShaping(mapping, place);
        const field = index && findField(index, mapping.name);
        if (field) yield* fieldMisfits(this.shapeOf(mapping, [context]), field, place);
      }
    }
    for (const [projection, place] of eachProjection(skillset)) yield* this.checkShaping(projection, place);
  }

  *deadEnds(paths: readonly Path[], place: Place): Iterable<Remark> {
    for (const path of paths) {
      const complaint = this.finder.complaintOf(path);
      if (complaint) yield warningAt(place, complaint);
    }
  }

  /** A star that no context shares collects a list. */
  shapeOf(shaping: Shaping, contexts: readonly Path[]): Shape {
    if ('source' in shaping && shaping.source.trimStart().startsWith('=')) return 'any';
    const path = parsePath('source' in shaping ? shaping.source : shaping.sourceContext);
    const one =
      'source' in shaping ? this.finder.nodeAt(path).shape : this.objectOf(shaping.inputs, [...contexts, path]);
    const starred = path.slice(0, path.lastIndexOf(EACH) + 1);
    const isShared = (context: Path): boolean => starred.every((step, at) => equalButForCase(step, context[at]));
    return starred.length === 0 || contexts.some(isShared) ? one : [one];
  }

  private objectOf(inputs: readonly InputDefinition[], contexts: readonly Path[]): Shape {
    return Object.fromEntries(inputs.map((input) => [input.name, this.shapeOf(input, contexts)]));
  }

  /** Below a `sourceContext` that leads nowhere, there is nothing more to say. */
  private checkShaping(shaping: Shaping, place: Place): Remark[] {
    if ('source' in shaping) return [...this.deadEnds(pathsRead(shaping), [...place, 'source'])];
    const path = parsePath(shaping.sourceContext);
    const own = [...this.deadEnds([path], [...place, 'sourceContext'])];
    if (this.finder.complaintOf(path, false)) return own;
    return [...own, ...shaping.inputs.flatMap((input, at) => this.checkShaping(input, [...place, 'inputs', at]))];
  }
}

function memberOf<Member>(members: Record<string, Member>, name: string): Member | undefined {
  return members[Object.hasOwn(members, name) ? name : ANY_NAME];
}
