import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { BUILD_FILES } from '../local/build-layout.js';
import { readConfig } from '../local/config-file.js';
import { copyOnnxExport, findOnnxExport } from '../local/onnx-files.js';
import type { ModelTask } from '../local/task-model.js';

/** See docs/translation-and-images.md for the choice. */
export const TAGGING_MODEL = 'google/vit-base-patch16-224';

export interface TaggerManifest {
  /** A name for each output of the graph. */
  labels: string[];
  /** Whether each label is judged by itself, so that several can be likely. */
  isMultiLabel: boolean;
  width: number;
  height: number;
  /** For red, green and blue, on a scale from 0 to 1. */
  mean: number[];
  deviation: number[];
}

const configSchema = z.looseObject({
  model_type: z.string().optional(),
  id2label: z.record(z.string(), z.string()).optional(),
  problem_type: z.string().nullish(),
});

const square = (side: number) => ({ width: side, height: side });
const sizeSchema = z.union([
  z.number().transform(square),
  z.object({ width: z.number(), height: z.number() }),
  z.object({ shortest_edge: z.number() }).transform(({ shortest_edge }) => square(shortest_edge)),
]);
const perChannel = z.array(z.number()).length(3).default([0.5, 0.5, 0.5]);
const preprocessorSchema = z.object({
  size: sizeSchema.default(square(224)),
  crop_size: sizeSchema.nullish(),
  do_center_crop: z.boolean().nullish(),
  do_normalize: z.boolean().default(true),
  image_mean: perChannel,
  image_std: perChannel,
});

export const TAGGING_TASK: ModelTask = {
  role: 'image-tags',
  format: 'image-tagger-1',
  async build(files, build, precision): Promise<TaggerManifest> {
    const { model_type, id2label, problem_type } = await readConfig(files, 'config.json', configSchema);
    if (!id2label || !files.has('preprocessor_config.json')) {
      const lacks = 'it needs id2label in its config.json, and a preprocessor_config.json';
      throw new GristmillError('unsupported', `it is not an image classifier: ${lacks}`);
    }
    const exported = findOnnxExport(files, 'model', precision);
    if (model_type === 'vit' && files.has('model.safetensors')) {
      const { vitConfigSchema, writeVitGraph } = await import('./vit-graph.js');
      const config = await readConfig(files, 'config.json', vitConfigSchema);
      await writeVitGraph(await files.pathOf('model.safetensors'), config, precision, build);
    } else if (exported) {
      await copyOnnxExport(files, exported, build, BUILD_FILES.graph);
    } else {
      const lacks = 'neither onnx/model.onnx nor a model.safetensors of the ViT architecture';
      throw new GristmillError('unsupported', `it has ${lacks}. Export it to ONNX.`);
    }
    const input = await readConfig(files, 'preprocessor_config.json', preprocessorSchema);
    return {
      // ImageNet's labels go on to list synonyms.
      labels: Object.values(id2label).map((label) => label.split(',')[0].trim()),
      isMultiLabel: problem_type === 'multi_label_classification',
      ...((input.do_center_crop && input.crop_size) || input.size),
      mean: input.do_normalize ? input.image_mean : [0, 0, 0],
      deviation: input.do_normalize ? input.image_std : [1, 1, 1],
    };
  },
};
