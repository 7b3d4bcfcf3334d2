import { ingestCommand, MODEL, search } from './gristmill.js';
import { jsonOf } from './process.js';
import { pythonCommand } from './python.js';

/**
 * @typedef {'none' | 'default' | 'int8'} Weights What the peers embed with. Gristmill uses int8 unless it is 'none'.
 * @typedef {{chunks: {source: string, text: string}[], vectors: {text: string, vector: number[]}[]}} Contents
 * @typedef {object} Side
 * @property {string} name
 * @property {(folder: string, store: string, weights: Weights) => import('./process.js').Command} syncCommand
 * @property {(store: string) => Promise<Contents>} read
 */

/** @type {Side} */
export const GRISTMILL = {
  name: 'Gristmill',
  syncCommand: (folder, store, weights) =>
    ingestCommand(folder, store, ...(weights === 'none' ? ['--no-embed'] : ['--embedding', MODEL])),
  read: async (store) => ({ chunks: await search(store, '*', '--top', '10000000'), vectors: [] }),
};

/** Granularity matters only where there are many files, so the coarse set-up runs only in the rows without a model. */
export const PEERS = [
  { name: 'CocoIndex', script: 'with_cocoindex.py', flags: [], embeds: true },
  { name: 'CocoIndex-coarse', script: 'with_cocoindex.py', flags: ['--coarse'], embeds: false },
  { name: 'LlamaIndex', script: 'with_llamaindex.py', flags: [], embeds: true },
  { name: 'LangChain', script: 'with_langchain.py', flags: [], embeds: true },
];

/** @returns {Side} */
export function peerSide({ name, script, flags }, model) {
  const modelFlags = {
    none: [],
    default: ['--model', model?.folder],
    int8: ['--model', model?.folder, '--int8', model?.int8Graph],
  };
  return {
    name,
    syncCommand: (folder, store, weights) => pythonCommand(script, [folder, store, ...flags, ...modelFlags[weights]]),
    read: (store) => jsonOf(pythonCommand('dump_store.py', [store])),
  };
}
