import { cornersOf, type Point } from '../extraction.js';
import type { OcrLine, Recognition } from './protocol.js';

type Rectangle = [left: number, top: number, width: number, height: number];

interface Word {
  text: string;
  confidence: number;
  box: Rectangle;
}

export interface TextLine {
  /** The same for the lines of one paragraph. */
  paragraph: string;
  box: Rectangle;
  words: Word[];
}

/** Boxes are in the image as Tesseract turned it. */
export interface PageOfLines {
  lines: TextLine[];
  toOriginal(point: Point): Point;
}

const LEVEL = { line: '4', word: '5' };
const LEGIBLE_LINE_CONFIDENCE = 50;
const SURE_WORD_CONFIDENCE = 80;
/** Tesseract finds words in leaves and brickwork, but few that it is sure of. */
const LEAST_SURE_SHARE = 0.25;
/** Tesseract puts spaces between Chinese and Japanese characters. */
const FALSE_SPACE = /(?<=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]) (?=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef])/g;

/** Makes paragraphs of the lines, leaving out what Tesseract made of pictures and specks. */
export function legibleText({ lines, toOriginal }: PageOfLines): Omit<Recognition, 'language'> {
  const all = lines.flatMap(({ words }) => words);
  const legible = lines.filter(({ words }) => isLegible(words));
  const kept = legible.flatMap(({ words }) => words);
  const sure = kept.filter(isSure);
  const isText =
    lengthOf(sure) >= Math.max(3, lengthOf(kept) * LEAST_SURE_SHARE, Math.min(20, lengthOf(all) * LEAST_SURE_SHARE));
  const corners = ([left, top, width, height]: Rectangle): Point[] =>
    cornersOf({ left, top, right: left + width, bottom: top + height }).map(toOriginal);
  const located = (isText ? legible : []).map(({ paragraph, box, words }) => ({
    paragraph,
    text: words
      .map(({ text }) => text)
      .join(' ')
      .replace(FALSE_SPACE, ''),
    corners: corners(box),
    words: words.map((word) => ({ text: word.text, corners: corners(word.box) })),
  }));
  return {
    text: joinLines(located),
    lines: located,
    confidence: meanConfidence(all),
    characters: lengthOf(all),
    illegible: lengthOf(all) - (isText ? lengthOf(kept) : 0),
  };
}

/** Parses Tesseract's table of the layout, in which a line's row comes before those of its words. */
export function linesIn(table: string): TextLine[] {
  const lines: TextLine[] = [];
  for (const row of table.split('\n')) {
    const [level, , block, paragraph, , , left, top, width, height, confidence, text = ''] = row.split('\t');
    const box: Rectangle = [+left, +top, +width, +height];
    if (level === LEVEL.line) lines.push({ paragraph: `${block} ${paragraph}`, box, words: [] });
    if (level === LEVEL.word && text.trim()) lines.at(-1)?.words.push({ text, confidence: Number(confidence), box });
  }
  return lines.filter(({ words }) => words.length > 0);
}

function isSure({ text, confidence }: Word): boolean {
  return confidence >= SURE_WORD_CONFIDENCE && /[\p{L}\p{N}\p{M}]{3}|\d[.,]\d|[\u3040-\ud7af]/u.test(text);
}

function isLegible(line: Word[]): boolean {
  const hasSubstance = line.some(({ text }) => /[\p{L}\p{N}]/u.test(text));
  return (hasSubstance && meanConfidence(line) >= LEGIBLE_LINE_CONFIDENCE) || line.filter(isSure).length >= 2;
}

function lengthOf(words: Word[]): number {
  return words.reduce((sum, { text }) => sum + text.length, 0);
}

export function meanConfidence(words: Word[]): number {
  return words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / (lengthOf(words) || 1);
}

export function joinLines(lines: readonly OcrLine[]): string {
  return lines
    .map(({ paragraph, text }, index) => {
      const startsParagraph = index > 0 && paragraph !== lines[index - 1].paragraph;
      return (startsParagraph ? '\n' : '') + text;
    })
    .join('\n')
    .replace(/(?<=\p{L})-\n(?=\p{Ll})/gu, '')
    .replace(/(?<!\n)\n(?=\p{Ll})/gu, ' ')
    .replace(FALSE_SPACE, '');
}
