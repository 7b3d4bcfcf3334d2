// Tesseract's WebAssembly build, called directly. The tesseract.js wrapper would add a thread to each process,
// and cannot turn an image by a right angle.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { imageMeta } from 'image-meta';
import { GristmillError } from '../../definitions/errors.js';
import type { Point, Size } from '../extraction.js';
import { checkPixels } from '../limits.js';
import type { Survey, TrainedData, Turns } from './protocol.js';
import { linesIn, meanConfidence, type PageOfLines, type TextLine } from './words.js';

interface Api {
  Init(folder: null, languages: string, engineMode: number): number;
  End(): void;
  Clear(): void;
  SetVariable(name: string, value: string): void;
  SetImageFile(exifOrientation: number, radians: number): number;
  SetRectangle(left: number, top: number, width: number, height: number): void;
  FindLines(): number;
  GetGradient(): number;
  Recognize(monitor: null): number;
  GetTSVText(page: number): string;
  DetectOS(results: OrientationResults): boolean;
}

interface OrientationResults {
  best_result: { orientation_id: number; script_id: number; sconfidence: number; oconfidence: number };
  unicharset: { get_script_from_script_id(id: number): string };
}

interface Core {
  FS: { writeFile(path: string, data: Uint8Array): void; unlink(path: string): void };
  TessBaseAPI: new () => Api;
  OSResults: new () => OrientationResults;
  destroy(object: unknown): void;
}

const ENGINE = { legacy: 0, neural: 1 };
const LAYOUT = { automatic: '3', oneBlock: '6', bareLine: '13' };
const CONFIDENCE = { doubtful: 60, sure: 85 };
const MOST_REREAD_LINES = 20;
/** EXIF orientations by quarter turns. */
const ORIENTATIONS = [1, 6, 3, 8];
/** Tesseract follows a slighter slope by itself. */
const SLIGHTEST_SKEW_RADIANS = 0.02;

const core: Core = await createRequire(import.meta.url)('tesseract.js-core/tesseract-core-simd')({
  TesseractProgress() {},
});
const api = new core.TessBaseAPI();
let loaded = '';

export function recognize(image: Uint8Array, data: TrainedData[], turns: Turns): PageOfLines {
  load(data, ENGINE.neural);
  api.SetVariable('tessedit_pageseg_mode', LAYOUT.automatic);
  let toOriginal = setImage(image, turns);
  api.FindLines();
  const skew = api.GetGradient();
  if (Math.abs(skew) > SLIGHTEST_SKEW_RADIANS) toOriginal = setImage(image, turns, skew);
  let lines = readLines(LAYOUT.automatic);
  if (lines.length === 0) {
    // Layout analysis overlooks a word or two on their own, as on a sign or a label.
    toOriginal = setImage(image, turns);
    lines = readLines(LAYOUT.oneBlock);
  }
  if (meanConfidence(lines.flatMap(({ words }) => words)) >= CONFIDENCE.doubtful) rereadShortLines(lines);
  api.Clear();
  return { lines, toOriginal };
}

/** A few words give too little to estimate a line's height from. Read as a bare strip, they often come out right. */
function rereadShortLines(lines: TextLine[]): void {
  const doubtful = lines.filter(({ words }) => words.length <= 3 && meanConfidence(words) < CONFIDENCE.doubtful);
  for (const line of doubtful.slice(0, MOST_REREAD_LINES)) {
    api.SetRectangle(...line.box);
    const words = readLines(LAYOUT.bareLine).flatMap((found) => found.words);
    if (meanConfidence(words) >= CONFIDENCE.sure) line.words = words;
  }
}

export function survey(image: Uint8Array, data: TrainedData[]): Survey {
  load(data, ENGINE.legacy);
  api.SetVariable('min_characters_to_try', '20');
  setImage(image, 0);
  const results = new core.OSResults();
  try {
    if (!api.DetectOS(results)) return { turns: 0, orientationConfidence: 0, scriptConfidence: 0 };
    const { orientation_id, script_id, oconfidence, sconfidence } = results.best_result;
    return {
      turns: ((4 - orientation_id) % 4) as Turns,
      script: results.unicharset.get_script_from_script_id(script_id),
      orientationConfidence: oconfidence,
      scriptConfidence: sconfidence,
    };
  } finally {
    core.destroy(results);
    api.Clear();
  }
}

function readLines(layout: string): TextLine[] {
  api.SetVariable('tessedit_pageseg_mode', layout);
  api.Recognize(null);
  return linesIn(api.GetTSVText(0));
}

function load(data: TrainedData[], engine: number): void {
  const paths = data.map(({ path }) => path).join();
  if (paths === loaded) return;
  api.End();
  loaded = '';
  const damaged = () => new GristmillError('unavailable', `OCR data is damaged: replace or delete ${paths}`);
  try {
    for (const { code, path } of data) {
      const bytes = readFileSync(path);
      core.FS.writeFile(`${code}.traineddata`, path.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    }
  } catch {
    throw damaged();
  }
  const status = api.Init(null, data.map(({ code }) => code).join('+'), engine);
  for (const { code } of data) core.FS.unlink(`${code}.traineddata`);
  if (status !== 0) throw damaged();
  loaded = paths;
}

/** Gives the way back from a point of the turned image to the image as it is shown. */
function setImage(image: Uint8Array, turns: Turns, radians: number = 0): (point: Point) => Point {
  const corrupt = () => new GristmillError('corrupt', 'the image is corrupt');
  let meta: ReturnType<typeof imageMeta>;
  try {
    meta = imageMeta(image);
  } catch {
    throw corrupt();
  }
  checkPixels(meta.width, meta.height);
  // A camera stores how it was held instead of turning the pixels.
  const turnsOfCamera = Math.max(0, ORIENTATIONS.indexOf(meta.orientation ?? 1));
  core.FS.writeFile('/input', image);
  if (api.SetImageFile(ORIENTATIONS[(turns + turnsOfCamera) % 4], radians) !== 0) throw corrupt();
  const [width, height] = [meta.width, Math.abs(meta.height)];
  const sizeAfter = (count: number): Size => (count % 2 ? { width: height, height: width } : { width, height });
  return turningBack(sizeAfter(turns + turnsOfCamera), (turns * Math.PI) / 2 + radians, sizeAfter(turnsOfCamera));
}

function turningBack(turned: Size, clockwiseRadians: number, original: Size): (point: Point) => Point {
  const [cos, sin] = [Math.cos(clockwiseRadians), Math.sin(clockwiseRadians)];
  const within = (offset: number, length: number): number =>
    Math.min(Math.max(Math.round(length / 2 + offset), 0), length);
  return (point) => {
    const [x, y] = [point.x - turned.width / 2, point.y - turned.height / 2];
    return { x: within(x * cos + y * sin, original.width), y: within(y * cos - x * sin, original.height) };
  };
}
