import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { encoderConfigSchema } from '../bert/config.js';
import { writeBertGraph } from '../bert/graph.js';
import { BUILD_FILES } from '../local/build-layout.js';
import { readConfig } from '../local/config-file.js';
import type { ModelFiles } from '../local/folder.js';
import { copyOnnxExport, findOnnxExport } from '../local/onnx-files.js';
import type { Precision } from '../reference.js';
import { writeTokenizerFile } from '../tokenizer/file.js';
import { writeWordPieceFile } from '../tokenizer/word-piece.js';
import type { ClassifierManifest, ClassifierTask } from './classifier.js';

const LARGEST_WINDOW = 512;
/** RoBERTa's position table starts with two rows that no token takes. */
const RESERVED_POSITIONS = 2;
const ARCHITECTURES = { text: 'ForSequenceClassification', token: 'ForTokenClassification' };

const configSchema = z.looseObject({
  architectures: z.array(z.string()).default([]),
  id2label: z.record(z.string(), z.string()).default({}),
  max_position_embeddings: z.int().default(LARGEST_WINDOW),
});
const wordPieceSchema = z.object({ do_lower_case: z.boolean().default(true), strip_accents: z.boolean().nullish() });

export async function buildClassifier(
  { head, checkLabels }: ClassifierTask,
  files: ModelFiles,
  build: string,
  precision: Precision,
): Promise<ClassifierManifest> {
  if (!files.has('config.json')) throw new GristmillError('invalid', 'it has no config.json');
  const config = await readConfig(files, 'config.json', configSchema);
  if (!config.architectures.every((name) => name.endsWith(ARCHITECTURES[head]))) {
    throw new GristmillError('unsupported', `it is a ${config.architectures}, and not a model ${ARCHITECTURES[head]}`);
  }
  // Whole numbers as keys come in rising order.
  const labels = Object.values(config.id2label);
  checkLabels(labels);
  await writeTokenizer(files, join(build, BUILD_FILES.tokenizer));

  const encoder = encoderConfigSchema.safeParse(config);
  const exported = findOnnxExport(files, 'model', precision);
  if (encoder.success && files.has('model.safetensors')) {
    await writeBertGraph(await files.pathOf('model.safetensors'), encoder.data, precision, build, head);
  } else if (exported) {
    await copyOnnxExport(files, exported, build, BUILD_FILES.graph);
  } else {
    const reason = 'it has neither onnx/model.onnx nor a model.safetensors of BERT, DistilBERT or RoBERTa';
    throw new GristmillError('unsupported', reason);
  }
  const window = Math.min(config.max_position_embeddings - RESERVED_POSITIONS, LARGEST_WINDOW);
  return { labels, languages: await readLanguages(files), window };
}

async function writeTokenizer(files: ModelFiles, target: string): Promise<void> {
  if (files.has('tokenizer.json')) return writeTokenizerFile(await files.pathOf('tokenizer.json'), target);
  if (!files.has('vocab.txt')) throw new GristmillError('invalid', 'it has neither tokenizer.json nor vocab.txt');
  const settings = await readConfig(files, 'tokenizer_config.json', wordPieceSchema);
  return writeWordPieceFile(await files.pathOf('vocab.txt'), settings, target);
}

/** From the front matter of the model card. */
async function readLanguages(files: ModelFiles): Promise<string[]> {
  const card = files.has('README.md') ? await readFile(await files.pathOf('README.md'), 'utf8') : '';
  const frontMatter = /^\s*---\r?\n(.*?)\n---/s.exec(card)?.[1] ?? '';
  return [parse(frontMatter, { uniqueKeys: false })?.language ?? 'en'].flat().map(String);
}
