// Checks, outside the timed runs, that each side did the work. A failed check ends the race.

import assert from 'node:assert/strict';
import { search } from './gristmill.js';

const TOLERANCE = 0.05;
/** int8 and fp32 vectors of one text agree better than this, and those of different texts far worse. */
const LEAST_COSINE = 0.95;

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Letters are a measure of text that markup and cut points do not affect. */
export function countLetters(texts) {
  return sum(texts.map((text) => text.replace(/\P{L}+/gu, '').length));
}

export function textsOf(contents) {
  return contents.chunks.map(({ text }) => text);
}

export function checkEveryFileStored(side, contents, files) {
  const stored = new Set(contents.chunks.map(({ source }) => source));
  const missing = files.filter((file) => !stored.has(file));
  assert(missing.length === 0, `${side} stored nothing of ${missing.length} files, such as ${missing[0]}`);
}

export function checkAgreement(what, side, theirs, ours) {
  assert(Math.abs(theirs - ours) <= TOLERANCE * ours, `${side} has ${theirs} ${what} and Gristmill ${ours}`);
}

/** The store must have gained the insertions and nothing else: a stale chunk would add letters too. */
export function checkEdits(side, before, after, edits) {
  for (const { source, marker } of edits) {
    const found = after.chunks.some((chunk) => chunk.source === source && chunk.text.includes(marker));
    assert(found, `${side} missed the edit of ${source}`);
  }
  const gained = countLetters(textsOf(after)) - countLetters(textsOf(before));
  const inserted = countLetters(edits.map(({ sentence }) => sentence));
  assert(gained === inserted, `${side} gained ${gained} letters where ${inserted} were inserted`);
}

/** Tokens past the window do not count, since the peers' models drop them. */
export async function countEmbeddedTokens(embedder, contents) {
  const { maxTokens, countTokens } = await embedder.budget();
  return sum(textsOf(contents).map((text) => Math.min(maxTokens, countTokens(text))));
}

export async function checkPeerVectors(side, embedder, { vectors }) {
  assert(vectors.length > 0, `${side} stored no vectors`);
  const { maxTokens, countTokens } = await embedder.budget();
  for (const { text, vector } of vectors.filter(({ text }) => countTokens(text) <= maxTokens)) {
    const [expected] = await embedder.embed([text], 'document');
    const cosine = sum(vector.map((value, position) => value * expected[position]));
    assert(cosine >= LEAST_COSINE, `A vector of ${side} has a cosine of ${cosine} with Gristmill's, for: ${text}`);
  }
}

export async function checkOwnVectors(store, chunk) {
  const hits = await search(store, chunk.text.replace(/^-+/, ''), '--mode', 'vector');
  assert(
    hits.some(({ text }) => text === chunk.text),
    `Gristmill's vector search does not find a chunk by its own text: ${chunk.text}`,
  );
}
