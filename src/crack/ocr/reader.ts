import { availableParallelism } from 'node:os';
import { messageOf } from '../../definitions/errors.js';
import { ProcessPool } from '../../processes/pool.js';
import { commonestLanguageIn, ENGLISH, nameOf, type OcrLanguage, ocrLanguage } from './languages.js';
import type { OcrRequest, Recognition, Survey, TrainedData, Turns } from './protocol.js';
import { MissingDataError, TrainedDataStore } from './trained-data.js';

/** Raise it when the same image would be read differently, so that cached results are not used. */
export const OCR_VERSION: number = 1;

export interface OcrOptions {
  /** Language data is kept in its `tesseract` subfolder. */
  modelsFolder: string;
  onNotice?: (message: string) => void;
}

export interface OcrResult {
  /** Empty for an image without text. */
  text: string;
  language?: string;
  /** Each says that the text is worse than it could be, and what to do. Such a result is not worth caching. */
  warnings: string[];
}

interface Attempt extends Recognition {
  readAs: OcrLanguage;
  turns: Turns;
}

const MOST_PROCESSES = 8;
/** Below this mean confidence, the image may be turned or in another script. */
const DOUBTFUL_CONFIDENCE = 70;

/** Reads the text of images with Tesseract, in child processes. */
export class OcrReader {
  /** How many images are read at once. */
  readonly parallelism: number = Math.min(availableParallelism(), MOST_PROCESSES);
  private readonly store: TrainedDataStore;
  private readonly pool: ProcessPool<OcrRequest, Recognition | Survey>;

  constructor({ modelsFolder, onNotice }: OcrOptions) {
    this.store = new TrainedDataStore(modelsFolder, onNotice);
    this.pool = new ProcessPool({
      entry: 'crack/ocr/child.js',
      role: 'OCR',
      size: this.parallelism,
      idleMs: 2000,
      timeoutMs: 300_000,
      memoryLimitBytes: 2 * 2 ** 30,
      execArgv: ['--max-semi-space-size=1'],
      env: { MALLOC_ARENA_MAX: '1' },
    });
  }

  /**
   * `language` (ISO 639-1) is where to start; the image itself has the last word. Without the data for a language,
   * text in a script that could be read gets a warning, and any other is rejected as `unavailable`.
   */
  async read(image: Uint8Array, language?: string): Promise<OcrResult> {
    const warnings: string[] = [];
    const expected = ocrLanguage(language) ?? ENGLISH;
    // If the expected language has no data, English shows whether the image needs it at all.
    let best = await this.recognize(image, expected, 0).catch((error) => {
      if (expected === ENGLISH || !(error instanceof MissingDataError)) throw error;
      return this.recognize(image, ENGLISH, 0);
    });
    if (best.confidence < DOUBTFUL_CONFIDENCE && best.characters > 0)
      best = await this.reconsider(image, best, expected);

    const evident =
      ocrLanguage(best.language) ?? (best.text && expected.script === best.readAs.script ? expected : undefined);
    if (evident && evident !== best.readAs && evident.script === best.readAs.script) {
      try {
        best = better(best, await this.recognize(image, evident, best.turns), 3);
      } catch (error) {
        if (!(error instanceof MissingDataError)) throw error;
        warnings.push(
          `text in ${nameOf(evident)} was read as ${nameOf(best.readAs)}, so some letters may be wrong: ${messageOf(error)}`,
        );
      }
    }
    if (!best.text) return { text: '', warnings };
    return { text: best.text, ...(best.language && { language: best.language }), warnings };
  }

  close(): Promise<void> {
    this.store.abort();
    return this.pool.close();
  }

  /** Reads again if the shapes of the letters show another script or a turned page. */
  private async reconsider(image: Uint8Array, first: Attempt, expected: OcrLanguage): Promise<Attempt> {
    const data = [await this.store.get('osd', 'script detection')];
    const { turns, script, isCertain } = (await this.pool.run({ kind: 'survey', image, data })) as Survey;
    let best = first;
    if (turns !== 0) best = better(best, await this.recognize(image, first.readAs, turns));
    const seen = commonestLanguageIn(script);
    if (best.confidence >= DOUBTFUL_CONFIDENCE || !seen || seen.script === first.readAs.script || !isCertain)
      return best;
    return better(best, await this.recognize(image, seen.script === expected.script ? expected : seen, turns));
  }

  private async recognize(image: Uint8Array, readAs: OcrLanguage, turns: Turns): Promise<Attempt> {
    const data: TrainedData[] = [await this.store.get(readAs.code, nameOf(readAs))];
    // Text in any script holds names and addresses in Latin letters.
    if (readAs.script !== ENGLISH.script) data.push(await this.store.get(ENGLISH.code, nameOf(ENGLISH)));
    return { ...((await this.pool.run({ kind: 'recognize', image, data, turns })) as Recognition), readAs, turns };
  }
}

/** `allowance` favours the second by that many points of confidence. */
function better(first: Attempt, second: Attempt, allowance: number = 0): Attempt {
  return second.confidence + allowance > first.confidence ? second : first;
}
