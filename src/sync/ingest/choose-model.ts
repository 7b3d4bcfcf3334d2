import type { Cracker } from '../../crack/cracker.js';
import { supportOf } from '../../crack/detect.js';
import { digestOf } from '../../definitions/digest.js';
import type { CrackedDocument } from '../../definitions/document.js';
import { ENGLISH_MODEL, MULTILINGUAL_MODEL } from '../../models/defaults.js';
import type { Source, SourceItem } from '../../sources/source.js';
import { BYTES_PER_MB, readForCracking } from '../reading/file-bytes.js';

const SAMPLE_SIZE = 96;
const SAMPLED_AT_ONCE = 8;
const MAX_SAMPLED_BYTES = 20 * BYTES_PER_MB;
/** A longer document counts as this long, so that one book does not outvote a folder. */
const MAX_CHARACTERS = 10_000;
/** The share of text in other languages from which the English model will not do. */
export const MULTILINGUAL_SHARE = 0.15;

interface Sampled {
  source: Source;
  item: SourceItem;
  lot: string;
}

/** The default model for a new index, by the languages in a sample of its files, and why if it is not the usual one. */
export async function chooseModel(
  sources: readonly Source[],
  cracker: Cracker,
  signal: AbortSignal,
): Promise<{ reference: string; notice?: string }> {
  const amounts = new Map<string, number>();
  const sample = await drawSample(sources, signal);
  async function readSample(): Promise<void> {
    for (let next = sample.pop(); next; next = sample.pop()) {
      try {
        const bytes = await readForCracking(next.source, next.item, MAX_SAMPLED_BYTES);
        signal.throwIfAborted();
        addLanguages(amounts, await cracker.crack({ name: next.item.name, bytes, images: 'none' }));
      } catch {
        // The sync that follows reports what is wrong with the file.
        signal.throwIfAborted();
      }
    }
  }
  await Promise.all(Array.from({ length: SAMPLED_AT_ONCE }, readSample));

  const share = foreignShare(amounts);
  if (share < MULTILINGUAL_SHARE) return { reference: ENGLISH_MODEL };
  const others = [...amounts].filter(([language]) => language !== 'en').sort((a, b) => b[1] - a[1]);
  const names = others.slice(0, 3).map(([language]) => new Intl.DisplayNames('en', { type: 'language' }).of(language));
  const finding = `About ${Math.round(share * 100)}% of the text is not English (mostly ${names.join(', ')})`;
  return {
    reference: MULTILINGUAL_MODEL,
    notice: `${finding}, so this index gets the multilingual model ${MULTILINGUAL_MODEL}. --embedding names another.`,
  };
}

/** The share that is not English, given an amount of text for each language. */
export function foreignShare(amounts: ReadonlyMap<string, number>): number {
  const total = [...amounts.values()].reduce((sum, amount) => sum + amount, 0);
  return total > 0 ? 1 - (amounts.get('en') ?? 0) / total : 0;
}

/** Lots are drawn by name, so that the same folder always gets the same model. */
async function drawSample(sources: readonly Source[], signal: AbortSignal): Promise<Sampled[]> {
  const lowest = (all: Sampled[]): Sampled[] => all.sort((a, b) => (a.lot < b.lot ? -1 : 1)).slice(0, SAMPLE_SIZE);
  let sample: Sampled[] = [];
  for (const source of sources) {
    for await (const { items } of source.list()) {
      signal.throwIfAborted();
      for (const item of items) {
        if (supportOf(item.name) === 'unsupported' || item.size > MAX_SAMPLED_BYTES) continue;
        sample.push({ source, item, lot: digestOf(item.path.slice(source.root.length)) });
        if (sample.length === SAMPLE_SIZE * 4) sample = lowest(sample);
      }
    }
  }
  return lowest(sample);
}

function addLanguages(amounts: Map<string, number>, { content, languageRuns }: CrackedDocument): void {
  const scale = Math.min(1, MAX_CHARACTERS / content.length);
  languageRuns.forEach(({ offset, language }, at) => {
    const length = (languageRuns[at + 1]?.offset ?? content.length) - offset;
    amounts.set(language, (amounts.get(language) ?? 0) + length * scale);
  });
}
