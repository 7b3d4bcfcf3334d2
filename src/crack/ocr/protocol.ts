import type { Point } from '../extraction.js';

/** Clockwise quarter turns that bring an image upright. */
export type Turns = 0 | 1 | 2 | 3;

/** A `.traineddata` file, which may be gzipped, and Tesseract's name for its language. */
export interface TrainedData {
  code: string;
  path: string;
}

export type OcrRequest =
  | { kind: 'recognize'; image: Uint8Array; data: TrainedData[]; turns: Turns }
  | { kind: 'survey'; image: Uint8Array; data: TrainedData[] };

export interface OcrWord {
  text: string;
  /** In the pixels of the image as it is shown, clockwise. */
  corners: Point[];
}

export interface OcrLine extends OcrWord {
  /** The same for the lines of one paragraph. */
  paragraph: string;
  words: OcrWord[];
}

export interface Recognition {
  /** Without the lines that are noise. */
  text: string;
  /** Those of `text`. */
  lines: OcrLine[];
  /** The mean over all characters, noise included, from 0 to 100. */
  confidence: number;
  /** How many characters were seen, noise included. */
  characters: number;
  /** How many of them were left out. */
  illegible: number;
  /** What `text` reads as, if that can be told. */
  language?: string;
}

/** What can be told from the shapes of letters without reading them. */
export interface Survey {
  turns: Turns;
  /** Tesseract's name, such as `Cyrillic`; unset if there are too few letters to tell. */
  script?: string;
  /** How clearly the best orientation, and the best script, beat the next. Above 2 is clear. */
  orientationConfidence: number;
  scriptConfidence: number;
}
