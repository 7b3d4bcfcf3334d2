import { availableParallelism } from 'node:os';
import { ProcessPool } from '../../processes/pool.js';
import { ENGLISH, languagesToTry, nameOf, type OcrLanguage, ocrLanguage } from './languages.js';
import type { OcrLine, OcrRequest, Recognition, Survey, TrainedData, Turns } from './protocol.js';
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
  /** Each says that the text is worse than it could be, and what to do. */
  warnings: string[];
}

export interface OcrLayout extends OcrResult {
  lines: OcrLine[];
}

interface Attempt extends Recognition {
  readAs: OcrLanguage;
  turns: Turns;
}

const MOST_PROCESSES = 8;
/** Below this mean confidence, the image may be turned or in another script. */
const DOUBTFUL_CONFIDENCE = 70;
/** English is sure of itself even as it drops accents, so the text's own language may score this much lower. */
const RIGHT_LANGUAGE_ALLOWANCE = 3;
/** Fewer may be the specks of a picture. */
const FEWEST_CHARACTERS_OF_TEXT = 50;

/** Reads the text of images with Tesseract, in child processes. */
export class OcrReader {
  /** How many images are read at once. One core is left to the models, and with it a process's worth of memory. */
  readonly parallelism: number = Math.max(1, Math.min(availableParallelism() - 1, MOST_PROCESSES));
  private readonly store: TrainedDataStore;
  private readonly pool: ProcessPool<OcrRequest, Recognition | Survey>;

  constructor({ modelsFolder, onNotice }: OcrOptions) {
    this.store = new TrainedDataStore(modelsFolder, onNotice);
    this.pool = new ProcessPool({
      entry: '#dist/crack/ocr/child.js',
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
    const { lines: _lines, ...result } = await this.readLayout(image, language);
    return result;
  }

  /** As `read`, with the place of each line and word. */
  async readLayout(image: Uint8Array, language?: string): Promise<OcrLayout> {
    const expected = ocrLanguage(language) ?? ENGLISH;
    let best = await this.firstAttempt(image, expected);
    if (isDoubtful(best)) best = await this.reconsider(image, best);

    const warnings: string[] = [];
    const evident = ocrLanguage(best.language) ?? (language ? expected : best.readAs);
    if (best.text && evident.language !== best.readAs.language && evident.script === best.readAs.script) {
      const again = await this.recognizeIfPossible(image, evident, best.turns);
      if (again instanceof MissingDataError) {
        warnings.push(
          `text in ${nameOf(evident)} was read as ${nameOf(best.readAs)}, so some letters may be wrong: ` +
            `${again.message}. Then remove this file and ingest it again, or reset its indexer`,
        );
      } else if (again.confidence + RIGHT_LANGUAGE_ALLOWANCE > best.confidence) best = again;
    }
    if (best.illegible >= Math.max(FEWEST_CHARACTERS_OF_TEXT, best.characters / 3)) {
      warnings.push('what looks like text could not be read: it may be handwritten, blurred or in another script');
    }
    return { text: best.text, lines: best.lines, ...(best.language && { language: best.language }), warnings };
  }

  close(): Promise<void> {
    this.store.abort();
    return this.pool.close();
  }

  /** If the expected language has no data, English shows whether the image needs it at all. */
  private async firstAttempt(image: Uint8Array, expected: OcrLanguage): Promise<Attempt> {
    const attempt = await this.recognizeIfPossible(image, expected, 0);
    if (!(attempt instanceof MissingDataError)) return attempt;
    const inEnglish = await this.recognize(image, ENGLISH, 0);
    const needsData = expected.script !== ENGLISH.script && isDoubtful(inEnglish);
    if (needsData && inEnglish.characters >= FEWEST_CHARACTERS_OF_TEXT) throw attempt;
    return inEnglish;
  }

  /** Reads again if the shapes of the letters show a turned page or another script. */
  private async reconsider(image: Uint8Array, first: Attempt): Promise<Attempt> {
    const data = [await this.store.get('osd', 'script detection')];
    const survey = (await this.pool.run({ kind: 'survey', image, data })) as Survey;
    let best = first;
    if (survey.turns !== 0) best = better(best, await this.recognize(image, first.readAs, survey.turns));
    if (!showsWriting(survey, first)) return best;
    for (const [index, language] of languagesToTry(survey.script).entries()) {
      if (!isDoubtful(best)) break;
      if (language.code === first.readAs.code || (index === 0 && language.script === first.readAs.script)) continue;
      const attempt = await this.recognizeIfPossible(image, language, survey.turns);
      if (!(attempt instanceof MissingDataError)) best = better(best, attempt);
      else if (index === 0) throw attempt;
    }
    return best;
  }

  private recognizeIfPossible(
    image: Uint8Array,
    readAs: OcrLanguage,
    turns: Turns,
  ): Promise<Attempt | MissingDataError> {
    return this.recognize(image, readAs, turns).catch((error) => {
      if (error instanceof MissingDataError) return error;
      throw error;
    });
  }

  private async recognize(image: Uint8Array, readAs: OcrLanguage, turns: Turns): Promise<Attempt> {
    const data: TrainedData[] = [await this.store.get(readAs.code, nameOf(readAs))];
    // Text in any script holds names and addresses in Latin letters.
    if (readAs.script !== ENGLISH.script) data.push(await this.store.get(ENGLISH.code, nameOf(ENGLISH)));
    return { ...((await this.pool.run({ kind: 'recognize', image, data, turns })) as Recognition), readAs, turns };
  }
}

function isDoubtful({ confidence, characters }: Attempt): boolean {
  return characters > 0 && confidence < DOUBTFUL_CONFIDENCE;
}

/** A photograph gets a script too, but no clear orientation, and few characters. */
function showsWriting({ orientationConfidence, scriptConfidence }: Survey, { characters }: Attempt): boolean {
  if (orientationConfidence > 1.3 && scriptConfidence > 5) return true;
  return orientationConfidence > 1.8 && characters >= FEWEST_CHARACTERS_OF_TEXT;
}

function better(first: Attempt, second: Attempt): Attempt {
  return second.confidence > first.confidence ? second : first;
}
