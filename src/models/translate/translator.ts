import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readManifest } from '../local/build-layout.js';
import { loadExportedNetwork } from './exported-network.js';
import { languageName } from './languages.js';
import { loadT5Network } from './t5-network.js';
import type { TranslatorManifest } from './task.js';
import { canRead, decode, encodeWords, VOCABULARY_FILE, type Vocabulary } from './vocabulary.js';

/** These models learnt from single sentences, and leave out parts of anything much longer. */
const LONGEST_SOURCE = 128;

/** A translation that outgrows this is taken to be going round in circles. */
const mostTokensFor = (sourceTokens: number): number => 3 * sourceTokens + 16;

/** Gives null if the model cannot read the sentence, or never comes to an end. */
export type Translator = (sentence: string, from: string, to: string) => Promise<string | null>;

export async function loadTranslator(build: string): Promise<Translator> {
  const { t5, targetIds, startId, endId, padId, window } = readManifest<TranslatorManifest>(build);
  const vocabulary: Vocabulary = JSON.parse(await readFile(join(build, VOCABULARY_FILE), 'utf8'));
  const network = await (t5 ? loadT5Network(build, t5) : loadExportedNetwork(build));
  const room = Math.min(LONGEST_SOURCE, window / 4);

  function promptFor(from: string, to: string): number[] {
    if (t5) return encodeWords(`translate ${languageName(from)} to ${languageName(to)}:`, vocabulary).flat();
    return to in targetIds ? [targetIds[to]] : [];
  }

  // One unpadded source per run: dynamic int8 would make a translation depend on the rest of its batch.
  async function generate(prompt: number[], source: number[]): Promise<number[] | undefined> {
    const steps = Math.min(mostTokensFor(source.length), window);
    const decoder = await network([...prompt, ...source, endId], steps);
    const written: number[] = [];
    while (written.length < steps) {
      const logits = await decoder(written.at(-1) ?? startId);
      for (const banned of [padId, vocabulary.source.unknownId]) logits[banned] = Number.NEGATIVE_INFINITY;
      if (written.length === 0) logits[endId] = Number.NEGATIVE_INFINITY;
      let best = 0;
      for (let id = 1; id < logits.length; id++) if (logits[id] > logits[best]) best = id;
      if (best === endId) return written;
      written.push(best);
    }
    return undefined;
  }

  /** What is too long is translated in halves. So is, once, what sends the model round in circles. */
  async function translate(prompt: number[], words: number[][], mayRetry: boolean): Promise<string | null> {
    const source = words.flat();
    const fits = source.length <= room;
    const written = fits ? await generate(prompt, source) : undefined;
    if (written) return decode(written, vocabulary);
    if (fits && (!mayRetry || words.length < 2)) return null;
    const parts: string[] = [];
    for (const half of halvesOf(words.length > 1 ? words : source.map((id) => [id]), vocabulary)) {
      const part = await translate(prompt, half, !fits);
      if (part === null) return null;
      parts.push(part);
    }
    return parts.join(' ');
  }

  return async (sentence, from, to) =>
    canRead(sentence, vocabulary) ? translate(promptFor(from, to), encodeWords(sentence, vocabulary), true) : null;
}

/** Cuts after a clause if one ends near the middle. */
function halvesOf(words: number[][], vocabulary: Vocabulary): number[][][] {
  const middle = words.length >> 1;
  const nearby = Array.from({ length: middle }, (_, step) => middle + (step % 2 ? -1 : 1) * Math.ceil(step / 2));
  const cut = nearby.find((at) => /[,;:、]$/.test(decode(words[at - 1], vocabulary))) ?? middle;
  return [words.slice(0, cut), words.slice(cut)];
}
