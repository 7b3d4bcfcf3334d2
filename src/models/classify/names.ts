import { GristmillError } from '../../definitions/errors.js';
import { shareTurn } from '../../processes/turns.js';
import type { Classifier, ClassifierTask } from './classifier.js';
import { softmax } from './softmax.js';

/** `start` and `end` count UTF-16 units. */
export interface Name {
  category: string;
  start: number;
  end: number;
  score: number;
}

interface Word {
  text: string;
  start: number;
  ids: number[];
}

/** Taggers are trained on sentences, and do worse on a full window. */
const WINDOW_TOKENS = 160;
/** A window's outer tokens are only context: their words get their labels from the neighbouring window. */
const MARGIN_SHARE = 1 / 8;
const WORD = /(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{N}][\p{M}\u00ad]*){1,40}|\S/gu;
const ENDS_A_NAME = /\t|\n\s*\n/;
const JOINER = /^[-'’]$/;

const CATEGORIES: Record<string, RegExp> = {
  Person: /^(PER|PERS|PERSON)$/i,
  Organization: /^(ORG|ORGANI[SZ]ATION|CORPORATION)$/i,
  Location: /^(LOC|LOCATION|GPE|FAC)$/i,
  Event: /^(EVE|EVENT)$/i,
  Product: /^(PROD|PRODUCT)$/i,
};

export const NAMES_TASK: ClassifierTask = {
  role: 'entities',
  head: 'token',
  checkLabels(labels) {
    if (labels.some((label) => categoryOf(label) === 'Person')) return;
    throw new GristmillError(
      'unsupported',
      `id2label in its config.json has [${labels.join(', ')}], and no B-PER or the like`,
    );
  },
};

export function categoryOf(label: string): string | undefined {
  return Object.keys(CATEGORIES).find((category) => CATEGORIES[category].test(label.replace(/^[BIESLU]-/, '')));
}

export function findNames(model: Classifier, text: string): Promise<Name[]> {
  return namesAmong(model, text, (word) => word);
}

/**
 * A cased model misses "john smith" and "JOHN SMITH". This reads the text with such words spelt as names,
 * where that spelling suits the vocabulary at least as well. It gives nothing if no word is spelt anew.
 */
export async function findNamesOfAnyCase(model: Classifier, text: string): Promise<Name[]> {
  const { count } = model.tokenizer;
  function respell(word: string): string {
    const lower = word.toLowerCase();
    if (word.length < 2 || (word !== lower && word !== word.toUpperCase())) return word;
    const capitalized = word[0].toUpperCase() + lower.slice(1);
    return count(lower) > 1 && count(capitalized) <= count(lower) ? capitalized : lower;
  }
  const changes = (text.match(WORD) ?? []).some((word) => respell(word) !== word);
  return changes ? namesAmong(model, text, respell) : [];
}

async function namesAmong(model: Classifier, text: string, spell: (word: string) => string): Promise<Name[]> {
  const size = Math.min(model.room, WINDOW_TOKENS);
  const margin = Math.floor(size * MARGIN_SHARE);
  const words: Word[] = [];
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const ids = model.tokenizer.encodeWord(spell(word));
    if (ids.length > 0) words.push({ text: word, start, ids });
    if (words.length % 1000 === 0) await shareTurn();
  }
  const ids = words.flatMap((word) => word.ids);
  const windows: Promise<{ label: number; score: number }[]>[] = [];
  for (let from = 0; from < ids.length; ) {
    const first = Math.max(0, from - margin);
    const to = first + size >= ids.length ? ids.length : first + size - margin;
    const kept = [from - first, to - first];
    windows.push(model.logitsOf(ids.slice(first, first + size)).then((rows) => rows.slice(...kept).map(bestOf)));
    from = to;
  }
  return joinWords(text, words, (await Promise.all(windows)).flat(), model.labels);
}

function bestOf(logits: number[]): { label: number; score: number } {
  const label = logits.indexOf(Math.max(...logits));
  return { label, score: softmax(logits)[label] };
}

/** A word has the label of its first token, and a name the mean score of its words. */
function joinWords(text: string, words: Word[], tokens: { label: number; score: number }[], labels: string[]): Name[] {
  const categories = labels.map(categoryOf);
  const names: Name[] = [];
  let open: Name | undefined;
  let wordCount = 0;
  let position = 0;
  for (const { text: word, start, ids } of words) {
    const { label, score } = tokens[position];
    const category = categories[label];
    position += ids.length;
    const gap = open ? text.slice(open.end, start) : '';
    // Models learnt "Jean-Luc" and "O'Neil" as one word, so the labels of their later parts are haphazard.
    if (open && gap === '' && JOINER.test(word)) continue;
    const isJoined = JOINER.test(gap) && (category !== undefined || /^\p{Lu}\p{Ll}/u.test(word));
    const goesOn = category === open?.category && !/^[BSU]-/.test(labels[label]) && !ENDS_A_NAME.test(gap);
    if (open && (isJoined || goesOn)) {
      open.end = start + word.length;
      open.score += (score - open.score) / ++wordCount;
    } else if (category && /[\p{L}\p{N}]/u.test(word)) {
      [open, wordCount] = [{ category, start, end: start + word.length, score }, 1];
      names.push(open);
    } else {
      open = undefined;
    }
  }
  return names;
}
