import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { readConfig } from '../local/config-file.js';
import type { ModelFiles } from '../local/folder.js';
import { type PackedVocabulary, packVocabulary, segment } from '../tokenizer/unigram.js';

export const VOCABULARY_FILE = 'vocabulary.json';

export interface Vocabulary {
  /** What a source is cut into. */
  source: PackedVocabulary;
  /** Every piece, by its id. */
  pieces: string[];
}

/** The part of a SentencePiece model that we read. */
const SCHEMA = `syntax = "proto2";
  message Model { repeated Piece pieces = 1; }
  message Piece { optional string text = 1; optional float score = 2; }`;
const WORD_START = '▁';

/**
 * Reads the SentencePiece model, and not `tokenizer.json`: that of an exported Marian model mixes the scores of its two
 * languages, and so cuts words as the model never saw them.
 */
export async function readVocabulary(files: ModelFiles): Promise<Vocabulary> {
  const file = ['source.spm', 'spiece.model'].find(files.has);
  if (!file) throw new GristmillError('unsupported', 'it has neither source.spm nor spiece.model');
  const { default: protobuf } = await import('protobufjs');
  const type = protobuf.parse(SCHEMA).root.lookupType('Model');
  const model = type.toObject(type.decode(await readFile(await files.pathOf(file))), { defaults: true });
  const scored: { text: string; score: number }[] = model.pieces;
  const ids = new Map(
    file === 'source.spm'
      ? Object.entries(await readConfig(files, 'vocab.json', z.record(z.string(), z.number())))
      : scored.map(({ text }, id) => [text, id]),
  );
  const unknownId = ids.get('<unk>');
  if (unknownId === undefined) throw new GristmillError('corrupt', 'its vocabulary has no <unk>');
  const pieces: string[] = [];
  for (const [text, id] of ids) pieces[id] = text;
  // Without the model's own marks, "</s>" in a text stays text.
  const usable = scored.filter(({ text }) => ids.has(text) && !/^<(\/?s|pad|unk)>$/.test(text));
  const source = packVocabulary(
    usable.map(({ text, score }) => [text, score]),
    unknownId,
  );
  return { source: { ...source, ids: source.ids.map((place) => ids.get(usable[place].text) as number) }, pieces };
}

function isKnown(character: string, { source }: Vocabulary): boolean {
  return !segment(character, source).includes(source.unknownId);
}

/** False for text in a script that the model never saw, for which it would make something up. */
export function canRead(text: string, vocabulary: Vocabulary): boolean {
  const letters = text.normalize('NFKC').match(/\p{L}/gu) ?? [];
  const unknown = letters.filter((letter) => letter > 'ÿ' && !isKnown(letter, vocabulary));
  return unknown.length * 2 <= letters.length;
}

/** The ids of each word. */
export function encodeWords(text: string, vocabulary: Vocabulary): number[][] {
  // A letter without its accent tells the model more than an unknown one does.
  const known = text
    .normalize('NFKC')
    .replace(/[^\s -~]/gu, (one) => (isKnown(one, vocabulary) ? one : one.normalize('NFD').replace(/\p{M}/gu, '')));
  return (known.match(/\S+/g) ?? []).map((word) => segment(WORD_START + word, vocabulary.source));
}

export function decode(ids: number[], { pieces }: Vocabulary): string {
  return ids
    .map((id) => pieces[id] ?? '')
    .join('')
    .replaceAll(WORD_START, ' ')
    .trim();
}
