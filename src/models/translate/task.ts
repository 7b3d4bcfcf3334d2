import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { readConfig } from '../local/config-file.js';
import type { ModelFiles } from '../local/folder.js';
import { copyOnnxExport, findOnnxExport } from '../local/onnx-files.js';
import type { ModelTask } from '../local/task-model.js';
import type { Precision } from '../reference.js';
import { MEASURED_PAIRS } from './defaults.js';
import { languageKey, pairOf } from './languages.js';
import { EXPORTED_FILES } from './network.js';
import type { T5Config } from './t5-graph.js';
import { readVocabulary, VOCABULARY_FILE } from './vocabulary.js';

export interface TranslatorManifest {
  /** The pairs of languages that the model is known to translate. */
  pairs: string[];
  /** Set for a T5 model, which is told the languages in words. A Marian model is an ONNX export. */
  t5?: T5Config;
  /** The token that asks a Marian model for a language, if it writes several. */
  targetIds: Record<string, number>;
  startId: number;
  endId: number;
  padId: number;
  /** The most tokens that either half can take. */
  window: number;
}

const configSchema = z.looseObject({
  model_type: z.string().optional(),
  decoder_start_token_id: z.number().nullish(),
  eos_token_id: z.number().nullish(),
  pad_token_id: z.number().nullish(),
  max_position_embeddings: z.number().default(512),
  task_specific_params: z.record(z.string(), z.unknown()).nullish(),
});
const languagesSchema = z.object({ source_lang: z.string().nullish(), target_lang: z.string().nullish() });

export const TRANSLATION_TASK: ModelTask = {
  role: 'translation',
  format: 'translator-2',
  async build(files, build, precision): Promise<TranslatorManifest> {
    const config = await readConfig(files, 'config.json', configSchema);
    if (config.model_type !== 'marian' && config.model_type !== 't5') {
      throw new GristmillError('unsupported', 'its config.json is not that of a Marian or a T5 model');
    }
    const vocabulary = await readVocabulary(files);
    await writeFile(join(build, VOCABULARY_FILE), JSON.stringify(vocabulary));
    const padId = config.pad_token_id ?? vocabulary.pieces.indexOf('<pad>');
    return {
      ...(config.model_type === 't5'
        ? await buildT5(files, build, precision, Object.keys(config.task_specific_params ?? {}))
        : await buildMarian(files, build, precision)),
      targetIds: targetIdsOf(vocabulary.pieces),
      startId: config.decoder_start_token_id ?? padId,
      endId: config.eos_token_id ?? vocabulary.pieces.indexOf('</s>'),
      padId,
      window: config.max_position_embeddings,
    };
  },
};

async function buildT5(files: ModelFiles, build: string, precision: Precision, tasks: string[]) {
  if (!files.has('model.safetensors')) throw new GristmillError('unsupported', 'it has no model.safetensors');
  const { t5ConfigSchema, writeT5Graphs } = await import('./t5-graph.js');
  const t5 = await readConfig(files, 'config.json', t5ConfigSchema);
  await writeT5Graphs(await files.pathOf('model.safetensors'), t5, precision, build);
  const stated = tasks.map((task) => /^translation_(\w+)_to_(\w+)$/.exec(task)).filter((match) => match !== null);
  const measured = MEASURED_PAIRS[basename(files.name)] ?? [];
  return { t5, pairs: [...measured, ...stated.map(([, from, to]) => pairOf(from, to))] };
}

async function buildMarian(files: ModelFiles, build: string, precision: Precision) {
  const encoder = findOnnxExport(files, 'encoder_model', precision);
  const decoder = findOnnxExport(files, 'decoder_model_merged', precision);
  if (!encoder || !decoder) {
    const cure = 'Export it with: optimum-cli export onnx --task text2text-generation-with-past';
    throw new GristmillError('unsupported', `it lacks encoder_model.onnx or decoder_model_merged.onnx. ${cure}`);
  }
  await copyOnnxExport(files, encoder, build, EXPORTED_FILES.encoder);
  await copyOnnxExport(files, decoder, build, EXPORTED_FILES.decoder);
  const stated = await readConfig(files, 'tokenizer_config.json', languagesSchema);
  const [from, to] = [stated.source_lang, stated.target_lang].map((code) => languageKey(code ?? ''));
  return { pairs: from && to ? [pairOf(from, to)] : [] };
}

/** Of several tokens for a language, such as `>>pt<<` and `>>pt_BR<<`, the first is the one most seen in training. */
function targetIdsOf(pieces: string[]): Record<string, number> {
  const targetIds: Record<string, number> = {};
  pieces.forEach((piece, id) => {
    const language = /^>>.+<<$/.test(piece) && languageKey(piece.slice(2, -2));
    if (language) targetIds[language] ??= id;
  });
  return targetIds;
}
