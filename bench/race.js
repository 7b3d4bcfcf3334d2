// Races whole processes of Gristmill and its peers. docs/benchmarks.md gives the method.

import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option, program } from 'commander';
import * as audit from './lib/audit.js';
import { writeOneSentence, writeRealDocuments } from './lib/corpora.js';
import { writeManyFiles } from './lib/many-files.js';
import { prepareModel } from './lib/model.js';
import { installPeers } from './lib/python.js';
import { positiveInteger, printResult, progress, quantile, round } from './lib/report.js';
import { GRISTMILL, PEERS, peerSide } from './lib/sides.js';
import { Track } from './lib/track.js';
import { createWorkspace, filesUnder, SAMPLE_DOCUMENTS } from './lib/workspace.js';

/** In running order: a row that needs filled stores takes over those of an earlier one, and `edit` changes its corpus. */
const ROWS = [
  { name: 'cold', corpus: 'real', weights: 'default', work: 'build', target: 2 },
  { name: 'cold-tuned', corpus: 'real', weights: 'int8', work: 'build', target: 0.95 },
  { name: 'no-model', corpus: 'many', weights: 'none', work: 'build', target: 2 },
  { name: 'no-change', corpus: 'many', weights: 'none', work: 'resync', target: 5 },
  { name: 'edit', corpus: 'real', weights: 'default', work: 'edit', target: 3 },
];

const options = program
  .description('Races Gristmill against CocoIndex, LlamaIndex and LangChain.')
  .addOption(new Option('--rows <names...>', 'rows to run (default: all)').choices(ROWS.map(({ name }) => name)))
  .option('--runs <n>', 'timed runs of each side in each row', positiveInteger, 3)
  .option('--files <n>', 'files in the rows without a model', positiveInteger, 10_000)
  .option('--documents <dir>', 'real documents', SAMPLE_DOCUMENTS)
  .option('--json', 'print the result as JSON')
  .parse()
  .opts();

const rows = ROWS.filter(({ name }) => options.rows?.includes(name) ?? true);
const documents = resolve(options.documents);
if (filesUnder(documents).length === 0) program.error(`${documents} holds no documents`);
const corpora = {
  real: (folder) => writeRealDocuments(folder, documents),
  many: (folder) => writeManyFiles(folder, documents, options.files),
  sentence: writeOneSentence,
};

const workspace = createWorkspace();
installPeers();
const model = rows.some(({ weights }) => weights !== 'none') ? await prepareModel() : undefined;
const tracks = new Map();

async function trackFor(corpus, { weights, work }) {
  const folder = join(workspace, corpus);
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  if (isNew) await corpora[corpus](folder);
  const peers = PEERS.filter(({ embeds }) => embeds || weights === 'none');
  const sides = [GRISTMILL, ...peers.map((peer) => peerSide(peer, model))];
  const key = `${corpus} ${weights}`;
  if (!tracks.has(key)) tracks.set(key, new Track(folder, weights, sides));
  if (work !== 'build') await tracks.get(key).fill();
  return tracks.get(key);
}

/** Checks the stores' vectors, and returns each side's count of embedded tokens. */
function auditEmbeddings(track, contents, edits) {
  return model.withEmbedder(async (embedder) => {
    const { sides } = track;
    const { chunks } = contents[0];
    const edited = chunks.find(({ text }) => edits.length > 0 && text.includes(edits.at(-1).marker));
    await audit.checkOwnVectors(track.storeOf(GRISTMILL), edited ?? chunks.at(-1));
    const tokens = await Promise.all(contents.map((stored) => audit.countEmbeddedTokens(embedder, stored)));
    for (let index = 1; index < sides.length; index++) {
      await audit.checkPeerVectors(sides[index].name, embedder, contents[index]);
      audit.checkAgreement('embedded tokens', sides[index].name, tokens[index], tokens[0]);
    }
    return tokens;
  });
}

function medianSeconds(samples) {
  return round(
    quantile(
      samples.map(({ seconds }) => seconds),
      0.5,
    ),
    3,
  );
}

async function runRow(row) {
  progress(`${row.name}: start-up`);
  const startUp = await (await trackFor('sentence', row)).race(row.work, options.runs);
  const track = await trackFor(row.corpus, row);
  const files = filesUnder(track.folder);
  const before = row.work === 'build' ? undefined : await track.read();
  progress(`${row.name}: ${files.length} files`);
  const { samples, edits } = await track.race(row.work, options.runs);

  const contents = await track.read();
  const letters = contents.map((stored) => audit.countLetters(audit.textsOf(stored)));
  for (const [index, { name }] of track.sides.entries()) {
    audit.checkEveryFileStored(name, contents[index], files);
    audit.checkAgreement('letters', name, letters[index], letters[0]);
    if (before) audit.checkEdits(name, before[index], contents[index], edits);
  }
  const tokens = row.weights === 'none' ? [] : await auditEmbeddings(track, contents, edits);

  const results = track.sides.map(({ name }, index) => ({
    side: name,
    seconds: medianSeconds(samples[index]),
    startUp: medianSeconds(startUp.samples[index]),
    peakMb: round(Math.max(...samples[index].map(({ peakMb }) => peakMb))),
    chunks: contents[index].chunks.length,
    tokens: tokens[index] ?? null,
    runs: samples[index].map(({ seconds }) => round(seconds, 3)),
  }));
  const [ours, ...peers] = results;
  const best = peers.reduce((a, b) => (a.seconds <= b.seconds ? a : b));
  const ratio = round(best.seconds / ours.seconds, 2);
  progress(`${row.name}: ${ours.seconds} s against ${best.seconds} s of ${best.side}, ratio ${ratio}`);
  const summary = { name: row.name, ours: ours.seconds, best: best.seconds, bestPeer: best.side, ratio };
  return { ...summary, target: row.target, files: files.length, sides: results };
}

const results = [];
for (const row of rows) results.push(await runRow(row));
printResult(
  options.json,
  { rows: results },
  results.flatMap(({ name, sides }) => sides.map(({ runs, ...side }) => ({ row: name, ...side }))),
  results.map(({ sides, ...summary }) => summary),
);
