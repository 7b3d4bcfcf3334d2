import { join } from 'node:path';
import { BUILD_FILES } from '../local/build-layout.js';
import { openSession, Tensor } from '../local/runtime.js';
import type { Network } from './network.js';
import type { T5Config } from './t5-graph.js';

/** Runs the graphs that `writeT5Graphs` wrote. */
export async function loadT5Network(build: string, config: T5Config): Promise<Network> {
  const encoder = await openSession(join(build, 'encoder', BUILD_FILES.graph));
  const decoder = await openSession(join(build, 'decoder', BUILD_FILES.graph));
  const { relative_attention_num_buckets: buckets, relative_attention_max_distance: farthest } = config;

  /** Near tokens have a bucket for each distance, and far ones share them on a logarithmic scale. */
  function bucketOf(distance: number, count: number): number {
    const near = count / 2;
    if (distance < near) return distance;
    return Math.min(count - 1, near + Math.floor((Math.log(distance / near) / Math.log(farthest / near)) * near));
  }

  return async (source, steps) => {
    const { length } = source;
    const half = buckets / 2;
    const between = source.flatMap((_, query) =>
      source.map((_, key) => (key > query ? half : 0) + bucketOf(Math.abs(key - query), half)),
    );
    const { output: encoded } = await encoder.run({
      ids: new Tensor('int64', source, [1, length]),
      buckets: new Tensor('int64', between, [length, length]),
    });
    const [parts, , width] = encoded.dims;
    const rowsOf = (values: Float32Array, first: number, count: number) =>
      new Tensor(values.subarray(first * width, (first + count) * width), [1, count, width]);
    const cache = new Float32Array(parts * steps * width);
    let written = 0;

    return async (token) => {
      const behind = Array.from({ length: written + 1 }, (_, key) => bucketOf(written - key, buckets));
      const feeds: Record<string, Tensor> = {
        ids: new Tensor('int64', [token], [1, 1]),
        buckets: new Tensor('int64', behind, [1, behind.length]),
      };
      for (let part = 0; part < parts; part++) {
        feeds[`source${part}`] = rowsOf(encoded.data as Float32Array, part * length, length);
        feeds[`past${part}`] = rowsOf(cache, part * steps, written);
      }
      const output = (await decoder.run(feeds)).output.data as Float32Array;
      for (let part = 0; part < parts; part++) {
        cache.set(output.subarray(part * width, (part + 1) * width), (part * steps + written) * width);
      }
      written++;
      return output.subarray(parts * width);
    };
  };
}
