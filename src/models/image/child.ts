import { join } from 'node:path';
import { decodePixels } from '../../crack/images/pixels.js';
import { GristmillError } from '../../definitions/errors.js';
import { once } from '../../definitions/once.js';
import { serveTasks } from '../../processes/serve.js';
import { softmax } from '../classify/softmax.js';
import { BUILD_FILES, readManifest } from '../local/build-layout.js';
import { openSession, Tensor } from '../local/runtime.js';
import type { TaggerManifest } from './task.js';

const build = process.argv[2];
const { labels, isMultiLabel, width, height, mean, deviation } = readManifest<TaggerManifest>(build);
const session = once(() => openSession(join(build, BUILD_FILES.graph)));

// One picture per run: dynamic int8 would make its scores depend on the rest of its batch.
serveTasks<Uint8Array, number[]>(async (picture) => {
  const rgb = await decodePixels(picture, { width, height });
  const area = width * height;
  const planes = new Float32Array(3 * area);
  for (let channel = 0; channel < 3; channel++) {
    for (let pixel = 0; pixel < area; pixel++) {
      planes[channel * area + pixel] = (rgb[3 * pixel + channel] / 255 - mean[channel]) / deviation[channel];
    }
  }
  const { logits } = await (await session()).run({ pixel_values: new Tensor(planes, [1, 3, height, width]) });
  if (logits?.size !== labels.length) {
    throw new GristmillError('unsupported', 'the model for image-tags does not give one score for each of its labels');
  }
  const scores = Array.from(logits.data as Float32Array);
  return isMultiLabel ? scores.map((score) => 1 / (1 + Math.exp(-score))) : softmax(scores);
});
