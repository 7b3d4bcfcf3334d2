import { join } from 'node:path';
import { openSession, Tensor } from '../local/runtime.js';
import { EXPORTED_FILES, type Network } from './network.js';

const PAST = 'past_key_values.';

/** Runs an encoder and a merged decoder, as Optimum exports them. */
export async function loadExportedNetwork(build: string): Promise<Network> {
  const encoder = await openSession(join(build, EXPORTED_FILES.encoder));
  const decoder = await openSession(join(build, EXPORTED_FILES.decoder));
  const emptyCache: Record<string, Tensor> = {};
  for (const input of decoder.inputMetadata) {
    if (!input.name.startsWith(PAST) || !input.isTensor) continue;
    const [, heads, , width] = input.shape.map(Number);
    emptyCache[input.name] = new Tensor(new Float32Array(0), [1, heads, 0, width]);
  }

  return async (source) => {
    const shape = [1, source.length];
    const mask = new Tensor(new BigInt64Array(source.length).fill(1n), shape);
    const encoded = await encoder.run({ input_ids: new Tensor('int64', source, shape), attention_mask: mask });
    const cache = { ...emptyCache };
    let isFirst = true;

    return async (token) => {
      const outputs = await decoder.run({
        ...cache,
        input_ids: new Tensor('int64', [token], [1, 1]),
        encoder_hidden_states: encoded.last_hidden_state,
        encoder_attention_mask: mask,
        use_cache_branch: new Tensor('bool', [!isFirst], [1]),
      });
      for (const name of Object.keys(cache)) {
        // Only the first step gives the source's keys and values.
        if (isFirst || name.includes('.decoder.')) cache[name] = outputs[name.replace(PAST, 'present.')];
      }
      isFirst = false;
      return outputs.logits.data as Float32Array;
    };
  };
}
