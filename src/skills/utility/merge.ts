import { z } from 'zod';
import { optional, required, type SkillResult } from '../../definitions/skill.js';
import { splitsSurrogatePair } from '../chunk/cuts.js';
import type { Skill } from '../services.js';

const PARAMETERS = z.strictObject({ insertPreTag: z.string().default(' '), insertPostTag: z.string().default(' ') });
type Tags = z.infer<typeof PARAMETERS>;

type MergeInputs = { text?: string; itemsToInsert: (string | null)[]; offsets?: (number | null)[] };

export const mergeSkill: Skill<Tags> = {
  version: 1,
  costly: false,
  inputs: { itemsToInsert: required(['string']), text: optional('string'), offsets: optional(['number']) },
  outputs: { mergedText: 'string', mergedOffsets: ['number'] },
  readParameters: (given) => PARAMETERS.parse(given),
  create: (tags) => ({ apply: (inputs) => merge(inputs as MergeInputs, tags) }),
};

/** Each of `mergedOffsets` is where its item's own text starts. */
function merge(inputs: MergeInputs, { insertPreTag, insertPostTag }: Tags): SkillResult {
  const { text = '', itemsToInsert: items } = inputs;
  const { places, warnings } = placesOf(inputs);
  const mergedOffsets = items.map(() => 0);
  let mergedText = '';
  let copied = 0;
  for (const item of [...items.keys()].sort((a, b) => places[a] - places[b])) {
    mergedText += text.slice(copied, places[item]) + insertPreTag;
    copied = places[item];
    mergedOffsets[item] = mergedText.length;
    mergedText += (items[item] ?? '') + insertPostTag;
  }
  return { outputs: { mergedText: mergedText + text.slice(copied), mergedOffsets }, warnings };
}

/** An item with no usable offset goes at the end, so that none is lost. */
function placesOf({ text = '', itemsToInsert: items, offsets }: MergeInputs): { places: number[]; warnings: string[] } {
  if (offsets?.length !== items.length) {
    const warnings = offsets ? ['"offsets" and "itemsToInsert" differ in length, so the items were appended'] : [];
    return { places: items.map(() => text.length), warnings };
  }
  const isUsable = (offset: number | null): offset is number =>
    offset !== null && Number.isInteger(offset) && offset >= 0 && offset <= text.length;
  return {
    places: offsets.map((offset) =>
      isUsable(offset) ? offset + Number(splitsSurrogatePair(text, offset)) : text.length,
    ),
    warnings: offsets.every(isUsable) ? [] : ['an offset is not a position in "text", so its item was appended'],
  };
}
