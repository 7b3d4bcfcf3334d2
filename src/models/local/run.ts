import { join } from 'node:path';
import type { LoadedEmbedder } from '../embedder.js';
import { embedWindows, slicesOf, type TextWindow } from '../vectors.js';
import { BUILD_FILES, readManifest } from './build-layout.js';
import { modelPool } from './model-pool.js';
import type { Sequence } from './network.js';

/** Few, so that even a small job spreads over the cores. */
const SEQUENCES_PER_TASK = 4;

/** Text is tokenised here, once, so that the children hold no vocabulary. */
export async function openBuild(build: string): Promise<LoadedEmbedder> {
  const manifest = readManifest(build);
  const pool = modelPool<Sequence[], Float32Array[]>({
    entry: '#dist/models/local/child.js',
    role: 'the embedding model',
    depth: 8,
    args: [build],
  });
  // Starts a child while the tokenizer loads. If it fails, so does the first real task, which reports it.
  pool.run([], 0).catch(() => {});
  const tokenizer = await import('../tokenizer/tokenizer.js')
    .then(({ loadTokenizer }) => loadTokenizer(join(build, BUILD_FILES.tokenizer), manifest.lowerCase))
    .catch(async (error: unknown) => {
      await pool.close();
      throw error;
    });

  const frameOf = (prefix: string) => {
    const opening = [...tokenizer.opening, ...tokenizer.encode(prefix.trimEnd())];
    const room = manifest.window - opening.length - tokenizer.closing.length;
    if (room < 1) throw new Error(`its window of ${manifest.window} tokens leaves no room for text`);
    return {
      opening,
      room,
      joiner: prefix.endsWith(' ') ? ' ' : '',
      unpooled: prefix && !manifest.poolsPrefix ? opening.length : 0,
    };
  };

  function windowsOf(text: string, frame: ReturnType<typeof frameOf>): TextWindow<Sequence>[] {
    const ids = tokenizer.encode(frame.joiner + text);
    // Windows of equal length, since a last one of a few tokens would say little.
    const parts =
      ids.length <= frame.room ? [ids] : slicesOf(ids, Math.ceil(ids.length / Math.ceil(ids.length / frame.room)));
    return parts.map((part) => ({
      input: { ids: frame.opening.concat(part, tokenizer.closing), unpooled: frame.unpooled },
      weight: part.length,
    }));
  }

  async function runAll(sequences: Sequence[]): Promise<Float32Array[]> {
    return (await Promise.all(slicesOf(sequences, SEQUENCES_PER_TASK).map((task) => pool.run(task)))).flat();
  }

  return {
    budget: async () => ({ maxTokens: frameOf(manifest.documentPrefix).room, countTokens: tokenizer.count }),
    async embed(texts, role) {
      const frame = frameOf(role === 'query' ? manifest.queryPrefix : manifest.documentPrefix);
      return embedWindows(
        texts.map((text) => windowsOf(text, frame)),
        runAll,
      );
    },
    close: () => pool.close(),
  };
}
