import { LRUCache } from 'lru-cache';
import { serveTasks } from '../../processes/serve.js';
import { loadTranslator, type Translator } from './translator.js';

export interface SentenceTask {
  build: string;
  sentence: string;
  from: string;
  to: string;
}

const translators = new LRUCache<string, Translator>({ max: 6, fetchMethod: (build) => loadTranslator(build) });

serveTasks<SentenceTask, string | null>(async ({ build, sentence, from, to }) =>
  (await translators.forceFetch(build))(sentence, from, to),
);
