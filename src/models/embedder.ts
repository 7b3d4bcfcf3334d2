import { availableParallelism } from 'node:os';
import { GristmillError } from '../definitions/errors.js';
import type { Embedder, ModelRecord } from '../definitions/model.js';
import { parseReference } from './reference.js';
import type { ModelSettings } from './settings.js';

/** The part of an embedder that needs the model. */
export type LoadedEmbedder = Pick<Embedder, 'budget' | 'embed' | 'close'>;

/** Loads nothing until first used. It can be used again after `close`, and after a failure to load. */
export function openEmbedder(model: ModelRecord, settings: ModelSettings): Embedder {
  const reference = parseReference(model.reference);
  let loading: Promise<LoadedEmbedder> | undefined;
  let stop = new AbortController();

  async function load(signal: AbortSignal): Promise<LoadedEmbedder> {
    if (reference.kind === 'endpoint') return (await import('./endpoint.js')).openEndpoint(reference, model, signal);
    return (await import('./local/cache.js')).openLocalModel(reference, model, settings, signal);
  }

  async function use<Result>(action: (embedder: LoadedEmbedder) => Promise<Result>): Promise<Result> {
    const { signal } = stop;
    loading ??= load(signal).catch((error: unknown) => {
      signal.throwIfAborted();
      loading = undefined;
      throw error;
    });
    const embedder = await loading;
    signal.throwIfAborted();
    return action(embedder);
  }

  return {
    model,
    ...(reference.kind === 'endpoint'
      ? { batchSize: 32, parallelism: 4 }
      : { batchSize: 16, parallelism: 2 * availableParallelism() }),
    budget: () => use((embedder) => embedder.budget()),
    embed: async (texts, role) => (texts.length === 0 ? [] : use((embedder) => embedder.embed(texts, role))),
    async close() {
      const closing = loading;
      stop.abort(new GristmillError('unavailable', 'the embedding model was stopped'));
      [loading, stop] = [undefined, new AbortController()];
      // A failure to load has already reached whoever was waiting for it.
      await (await closing?.catch(() => undefined))?.close();
    },
  };
}
