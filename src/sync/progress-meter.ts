import type { Progress } from '../definitions/job.js';

/** What a document costs besides its text, in characters. */
const DOCUMENT_COST = 500;
const MIN_SECONDS_FOR_ESTIMATE = 2;

/** How far one item has come. It is read as it changes. */
export interface Advance {
  records: number;
  recordsDone: number;
}

export interface ItemMeter {
  enriching(advance: Advance, characters: number): void;
  finished(): void;
}

/**
 * Estimates how far a phase has come. Work goes with the amount of text, which is known only after cracking, so
 * the items not yet cracked are taken to have as much text per byte as the others had.
 */
export class ProgressMeter {
  private readonly startedAt = performance.now();
  private readonly underWay = new Map<Advance, number>();
  private done = 0;
  private costDone = 0;
  private sized = { count: 0, bytes: 0, characters: 0 };
  private fraction = 0;

  constructor(
    private readonly phase: Progress['phase'],
    private readonly total: { count: number; bytes: number },
  ) {}

  track(bytes: number): ItemMeter {
    let current: Advance | undefined;
    const size = (characters: number): number => {
      this.sized.count++;
      this.sized.bytes += bytes;
      this.sized.characters += characters;
      return DOCUMENT_COST + characters;
    };
    return {
      enriching: (advance, characters) => {
        current = advance;
        // Work on a scan goes with its pixels, for which its bytes stand in.
        this.underWay.set(advance, size(this.phase === 'ocr' ? bytes : characters));
      },
      finished: () => {
        this.done++;
        this.costDone += current ? (this.underWay.get(current) as number) : size(0);
        if (current) this.underWay.delete(current);
      },
    };
  }

  read(): Progress {
    const { phase, done, total, sized } = this;
    const unsizedCharacters = Math.max(0, total.bytes - sized.bytes) * ((sized.characters + 1) / (sized.bytes + 1));
    const cost = Math.max(total.count, sized.count) * DOCUMENT_COST + sized.characters + unsizedCharacters;
    let costDone = this.costDone;
    for (const [{ records, recordsDone }, itemCost] of this.underWay)
      costDone += (itemCost * recordsDone) / (records + 1);
    const fraction = Math.min(1, costDone / cost);
    const elapsed = (performance.now() - this.startedAt) / 1000;
    const secondsLeft =
      elapsed >= MIN_SECONDS_FOR_ESTIMATE && fraction > 0 ? (elapsed * (1 - fraction)) / fraction : undefined;
    this.fraction = Math.max(this.fraction, fraction);
    return { phase, done, total: Math.max(total.count, done), fraction: this.fraction, secondsLeft };
  }
}
