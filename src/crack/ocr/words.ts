import type { Recognition } from './protocol.js';

interface Word {
  text: string;
  confidence: number;
}

export interface TextLine {
  /** The same for the lines of one paragraph. */
  paragraph: string;
  box: [left: number, top: number, width: number, height: number];
  words: Word[];
}

const LEVEL = { line: '4', word: '5' };
const LEGIBLE_LINE_CONFIDENCE = 50;
const SURE_WORD_CONFIDENCE = 80;
/** Tesseract finds words in leaves and brickwork, but few that it is sure of. */
const LEAST_SURE_SHARE = 0.25;
/** Tesseract puts spaces between Chinese and Japanese characters. */
const FALSE_SPACE = /(?<=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]) (?=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef])/g;

/** Makes paragraphs of the lines, leaving out what Tesseract made of pictures and specks. */
export function legibleText(lines: TextLine[]): Omit<Recognition, 'language'> {
  const all = lines.flatMap(({ words }) => words);
  const legible = lines.filter(({ words }) => isLegible(words));
  const kept = legible.flatMap(({ words }) => words);
  const sure = kept.filter(isSure);
  const isText =
    lengthOf(sure) >= Math.max(3, lengthOf(kept) * LEAST_SURE_SHARE, Math.min(20, lengthOf(all) * LEAST_SURE_SHARE));
  return {
    text: isText ? joinLines(legible) : '',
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
    if (level === LEVEL.line)
      lines.push({ paragraph: `${block} ${paragraph}`, box: [+left, +top, +width, +height], words: [] });
    if (level === LEVEL.word && text.trim()) lines.at(-1)?.words.push({ text, confidence: Number(confidence) });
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

function joinLines(lines: TextLine[]): string {
  return lines
    .map(({ paragraph, words }, index) => {
      const startsParagraph = index > 0 && paragraph !== lines[index - 1].paragraph;
      return (startsParagraph ? '\n' : '') + words.map(({ text }) => text).join(' ');
    })
    .join('\n')
    .replace(/(?<=\p{L})-\n(?=\p{Ll})/gu, '')
    .replace(/(?<!\n)\n(?=\p{Ll})/gu, ' ')
    .replace(FALSE_SPACE, '');
}
