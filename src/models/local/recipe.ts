import { basename } from 'node:path';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { type BertConfig, bertConfigSchema } from '../bert/config.js';
import { type Pooling, usageOfFamily } from '../families.js';
import type { Precision } from '../reference.js';
import type { Manifest } from './build-layout.js';
import { readConfig } from './config-file.js';
import type { ModelFiles } from './folder.js';
import { findOnnxExport } from './onnx-files.js';

/** What a model's configuration files say: which files to build from, and how to run the result. */
export interface Recipe {
  manifest: Manifest;
  weights:
    | { kind: 'bert'; file: string; config: BertConfig; precision: Precision }
    | { kind: 'onnx'; file: string; dataFiles: string[] };
  denseFiles: string[];
}

/** Attention takes memory by the square of the window, so longer text is windowed even if the model could take it. */
const LARGEST_WINDOW = 512;

const POOLING_FLAGS: Record<string, Pooling> = {
  pooling_mode_mean_tokens: 'mean',
  pooling_mode_cls_token: 'cls',
  pooling_mode_max_tokens: 'max',
  pooling_mode_lasttoken: 'lasttoken',
};

const length = z.number().positive().nullish();
const configSchema = z.looseObject({ _name_or_path: z.string().default(''), max_position_embeddings: length });
const modulesSchema = z.array(z.object({ type: z.string(), path: z.string().regex(/^\w*$/) }));
const transformerSchema = z.object({ max_seq_length: length, do_lower_case: z.boolean().optional() });
const promptsSchema = z.object({
  prompts: z.record(z.string(), z.string()).default({}),
  default_prompt_name: z.string().nullish(),
});
const poolingSchema = z.looseObject({ include_prompt: z.boolean().default(true) });

export async function readRecipe(
  files: ModelFiles,
  precision: Precision,
  notify?: (message: string) => void,
): Promise<Recipe> {
  for (const file of ['config.json', 'tokenizer.json']) {
    if (!files.has(file)) throw new GristmillError('invalid', `The model ${files.name} has no ${file}`);
  }
  const config = await readConfig(files, 'config.json', configSchema);
  const family = usageOfFamily(basename(files.name), config._name_or_path);
  const { pooling, poolsPrefix, denseLayers, denseFiles } = await readModules(files);
  if (!pooling && !family.pooling) notify?.(`The model ${files.name} does not state its pooling: using the mean.`);

  const transformer = await readConfig(files, 'sentence_bert_config.json', transformerSchema);
  const tokenizer = await readConfig(files, 'tokenizer_config.json', z.object({ model_max_length: length }));
  const window = transformer.max_seq_length ?? family.window ?? tokenizer.model_max_length ?? LARGEST_WINDOW;

  const { prompts, default_prompt_name } = await readConfig(files, 'config_sentence_transformers.json', promptsSchema);
  const defaultPrompt = prompts[default_prompt_name ?? ''];
  return {
    manifest: {
      pooling: pooling ?? family.pooling ?? 'mean',
      window: Math.min(window, config.max_position_embeddings ?? window, LARGEST_WINDOW),
      queryPrefix: prompts.query || defaultPrompt || family.queryPrefix || '',
      documentPrefix: prompts.document || prompts.passage || defaultPrompt || family.documentPrefix || '',
      lowerCase: transformer.do_lower_case ?? false,
      poolsPrefix,
      denseLayers,
    },
    weights: chooseWeights(files, config, precision, notify),
    denseFiles,
  };
}

function chooseWeights(
  files: ModelFiles,
  config: unknown,
  precision: Precision,
  notify?: (message: string) => void,
): Recipe['weights'] {
  const bert = bertConfigSchema.safeParse(config);
  if (bert.success && files.has('model.safetensors')) {
    return { kind: 'bert', file: 'model.safetensors', config: bert.data, precision };
  }
  const exported = findOnnxExport(files, 'model', precision);
  if (!exported) {
    throw new GristmillError(
      'unsupported',
      `The model ${files.name} has neither onnx/model.onnx nor a model.safetensors of the BERT architecture. ` +
        'Export it to ONNX, or serve it behind an OpenAI-compatible URL.',
    );
  }
  if (exported.precision !== precision) {
    notify?.(`The model ${files.name} has no int8 file: running it at full precision, which is slower.`);
  }
  return { kind: 'onnx', file: exported.file, dataFiles: exported.dataFiles };
}

/** The steps that sentence-transformers runs after the network. */
async function readModules(files: ModelFiles) {
  const modules = files.has('modules.json') ? await readConfig(files, 'modules.json', modulesSchema) : [];
  const steps = modules.map(({ type, path }) => ({ kind: lastName(type), path }));
  const order = steps.map(({ kind }) => kind).join(', ');
  if (!/^(Transformer, Pooling(, Dense)*(, Normalize)?)?$/.test(order)) throw unsupported(files, `modules ${order}`);

  const poolingFolder = steps.find(({ kind }) => kind === 'Pooling')?.path ?? '1_Pooling';
  const poolingConfig = await readConfig(files, `${poolingFolder}/config.json`, poolingSchema);
  const flags = Object.keys(poolingConfig).filter((key) => key.startsWith('pooling_mode_') && poolingConfig[key]);
  const mode = String(poolingConfig.pooling_mode ?? flags.map((flag) => POOLING_FLAGS[flag] ?? flag));
  const pooling = Object.values(POOLING_FLAGS).find((known) => known === mode);
  if (mode && !pooling) throw unsupported(files, `the pooling ${mode}`);

  const denseLayers: Manifest['denseLayers'] = [];
  const denseFiles: string[] = [];
  for (const { path } of steps.filter(({ kind }) => kind === 'Dense')) {
    const dense = await readConfig(files, `${path}/config.json`, z.object({ activation_function: z.string() }));
    const activation = lastName(dense.activation_function);
    if (activation !== 'Identity' && activation !== 'Tanh') throw unsupported(files, `a Dense ${activation} module`);
    if (!files.has(`${path}/model.safetensors`)) throw unsupported(files, 'a Dense module without model.safetensors');
    denseLayers.push(activation);
    denseFiles.push(`${path}/model.safetensors`);
  }
  return { pooling, poolsPrefix: poolingConfig.include_prompt, denseLayers, denseFiles };
}

function lastName(pythonPath: string): string {
  return pythonPath.slice(pythonPath.lastIndexOf('.') + 1);
}

function unsupported(files: ModelFiles, feature: string): GristmillError {
  return new GristmillError('unsupported', `The model ${files.name} uses ${feature}, which Gristmill cannot run`);
}
