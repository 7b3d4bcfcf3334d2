import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WRITERS } from './formats.js';
import { filesUnder } from './workspace.js';

/** Of every 20 files. */
const FORMAT_SHARES = { md: 7, txt: 5, html: 5, docx: 2, pdf: 1 };
const FORMATS = Object.entries(FORMAT_SHARES).flatMap(([format, share]) => Array(share).fill(format));
const FILES_PER_FOLDER = 40;
const FOLDERS_PER_FOLDER = 10;
const FEWEST_SENTENCES = 1000;

/** The sentences of the longest text file, which keeps the corpus in one language. */
function readSentences(documents) {
  const texts = filesUnder(documents)
    .filter((path) => /\.(txt|md)$/.test(path))
    .map((path) => readFileSync(path, 'utf8'));
  const longest = texts.reduce((a, b) => (a.length >= b.length ? a : b), '');
  const sentences = longest
    .replace(/\s+/g, ' ')
    .split(/(?<=[.!?]”?) (?=“?\p{Lu})/u)
    .filter((sentence) => sentence.length >= 30 && sentence.length <= 600);
  if (sentences.length < FEWEST_SENTENCES) {
    throw new Error(`${documents} needs a .txt or .md file of ${FEWEST_SENTENCES} sentences or more`);
  }
  return sentences;
}

/** Draws numbers and real sentences at random, the same on every call. */
export function seededDraws(documents) {
  const sentences = readSentences(documents);
  let state = 1;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, sentence: () => sentences[below(sentences.length)] };
}

/** Writes `count` documents of real sentences into nested folders. */
export async function writeManyFiles(folder, documents, count) {
  const { below, sentence } = seededDraws(documents);
  const several = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const heading = () => sentence().split(' ', 5).join(' ');
  const section = () => ({ heading: heading(), paragraphs: several(4, () => several(6, sentence).join(' ')) });

  for (let number = 0; number < count; number++) {
    const leaf = Math.floor(number / FILES_PER_FOLDER);
    const parent = join(folder, `area-${Math.floor(leaf / FOLDERS_PER_FOLDER)}`, `topic-${leaf % FOLDERS_PER_FOLDER}`);
    const format = FORMATS[number % FORMATS.length];
    const document = { title: `Note ${number}: ${heading()}`, sections: several(5, section) };
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `note-${number}.${format}`), await WRITERS[format](document));
  }
}
