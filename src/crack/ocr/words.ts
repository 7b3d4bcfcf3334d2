import type { Recognition } from './protocol.js';

interface Word {
  text: string;
  confidence: number;
}

const WORD_LEVEL = '5';
const LEGIBLE_LINE_CONFIDENCE = 50;
const SURE_WORD_CONFIDENCE = 80;
/** Tesseract finds words in leaves and brickwork, but few that it is sure of. */
const LEAST_SURE_SHARE = 0.25;
/** Tesseract puts spaces between Chinese and Japanese characters. */
const FALSE_SPACE = /(?<=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]) (?=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef])/g;

/** Makes paragraphs of Tesseract's table of words, leaving out what it made of pictures and specks. */
export function legibleText(table: string): Omit<Recognition, 'language'> {
  const paragraphs = paragraphsOf(table);
  const all = paragraphs.flat(2);
  const legible = paragraphs.map((lines) => lines.filter(isLegible)).filter((lines) => lines.length > 0);
  const kept = legible.flat(2);
  const sure = kept.filter(isSure);
  const isText =
    lengthOf(sure) >= Math.max(3, lengthOf(kept) * LEAST_SURE_SHARE, Math.min(20, lengthOf(all) * LEAST_SURE_SHARE));
  return {
    text: isText ? legible.map(joinLines).join('\n\n') : '',
    confidence: meanConfidence(all),
    characters: lengthOf(all),
  };
}

function paragraphsOf(table: string): Word[][][] {
  const paragraphs = new Map<string, Word[][]>();
  for (const row of table.split('\n')) {
    const [level, , block, paragraph, line, , , , , , confidence, text = ''] = row.split('\t');
    if (level !== WORD_LEVEL || !text.trim()) continue;
    const lines = paragraphs.get(`${block} ${paragraph}`) ?? [];
    paragraphs.set(`${block} ${paragraph}`, lines);
    lines[Number(line)] ??= [];
    lines[Number(line)].push({ text, confidence: Number(confidence) });
  }
  return [...paragraphs.values()].map((lines) => lines.filter(Boolean));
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

function meanConfidence(words: Word[]): number {
  return words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) / (lengthOf(words) || 1);
}

function joinLines(lines: Word[][]): string {
  return lines
    .map((words) => words.map(({ text }) => text).join(' '))
    .join('\n')
    .replace(/(?<=\p{L})-\n(?=\p{Ll})/gu, '')
    .replace(/\n(?=\p{Ll})/gu, ' ')
    .replace(FALSE_SPACE, '');
}
