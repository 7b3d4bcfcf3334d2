import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { jsonOf } from './process.js';
import { pythonCommand } from './python.js';
import { filesUnder } from './workspace.js';

/** Keeps the race short, and one document from deciding it. */
const MAX_CHARACTERS = 250_000;
const EDITED_SHARE = 0.01;

/** Copies the documents that all sides read alike. Long plain text is shortened; other long documents are left out. */
export async function writeRealDocuments(folder, documents) {
  for (const { path, characters } of await jsonOf(pythonCommand('measure_documents.py', [documents]))) {
    const copy = join(folder, relative(documents, path));
    mkdirSync(dirname(copy), { recursive: true });
    // Read and written, since a plain copy of a read-only file could not be edited.
    if (characters <= MAX_CHARACTERS) writeFileSync(copy, readFileSync(path));
    else if (path.endsWith('.txt')) writeFileSync(copy, readFileSync(path, 'utf8').slice(0, MAX_CHARACTERS));
  }
}

/** The least work there is, so that a run over it measures start-up. */
export function writeOneSentence(folder) {
  writeFileSync(join(folder, 'note.txt'), 'The mill grinds grain into flour.\n');
}

/** Inserts a new sentence near the middle of the text files of middling size, and returns each insertion. */
export function editFiles(folder, round) {
  const files = filesUnder(folder);
  const editable = files.filter((path) => /\.(txt|md)$/.test(path)).sort((a, b) => statSync(a).size - statSync(b).size);
  const count = Math.max(1, Math.round(files.length * EDITED_SHARE));
  if (editable.length < count) throw new Error(`The edit row needs ${count} .txt or .md files among the documents`);
  const first = (editable.length - count) >> 1;
  return editable.slice(first, first + count).map((source, index) => {
    const marker = `revision${round}x${index}`;
    const sentence = `The miller added this sentence in ${marker}.`;
    const text = readFileSync(source, 'utf8');
    const at = text.lastIndexOf('\n', text.length / 2) + 1;
    writeFileSync(source, `${text.slice(0, at)}${sentence}\n${text.slice(at)}`);
    return { source, sentence, marker };
  });
}
