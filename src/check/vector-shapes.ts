// How long an embedding skill's vectors are, where its definition says so.
import type { Shape } from '../definitions/shape.js';
import type { ModelChoices } from '../definitions/skill.js';
import type { SkillDefinition } from '../definitions/skillset.js';
import { ENGLISH_MODEL } from '../models/defaults.js';
import { DIMENSIONS } from '../skills/remote/embedding.js';
import type { Skill } from '../skills/services.js';

export const ENGLISH_DIMENSIONS = 384;

export interface VectorSource {
  skill: string;
  dimensions: number;
  /** A longer field takes them too. */
  isPadded: boolean;
}

/** By the very list that stands for the vector, so that they follow it into other shapes. */
const sources = new WeakMap<object, VectorSource>();

export function vectorShapeOf(skill: SkillDefinition, type: Skill | undefined, choices: ModelChoices): Shape {
  const { model = ENGLISH_MODEL } = skill;
  const isPadded = skill['@odata.type'] === '#Gristmill.EmbedSkill';
  const isEnglish = isPadded && (choices.modelFor(String(model)) ?? model) === ENGLISH_MODEL;
  const isReplaced = !!type?.unread?.(skill, choices).length;
  const usual = isReplaced ? undefined : DIMENSIONS.get(String(skill.modelName))?.most;
  const dimensions = isEnglish ? ENGLISH_DIMENSIONS : Number(skill.dimensions ?? usual);
  if (!dimensions) return 'vector';
  const shape = ['number'] as const;
  sources.set(shape, { skill: skill.name, dimensions, isPadded });
  return shape;
}

export function vectorSourceOf(shape: Shape): VectorSource | undefined {
  return typeof shape === 'object' ? sources.get(shape) : undefined;
}
