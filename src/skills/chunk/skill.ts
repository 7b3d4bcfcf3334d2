import type { Heading, LanguageRun, Page } from '../../definitions/document.js';
import type { TokenBudget } from '../../definitions/model.js';
import { incidental, required } from '../../definitions/skill.js';
import { estimatedBudget } from '../../definitions/tokens.js';
import { readStrings } from '../own-parameters.js';
import type { Skill } from '../services.js';
import { CHUNKER_VERSION, type Chunk, chunkText } from './chunker.js';

/** A passage is for reading, so it stays this short even where the model's window is far wider. */
const MAX_TOKENS = 512;
const MAX_TOKENS_WITHOUT_MODEL = 254;

interface Inputs {
  /** Starts each chunk's key. */
  key: string;
  text: string;
  pages?: Page[];
  headings?: Heading[];
  languageRuns?: LanguageRun[];
  /** Text from outside `text`, such as OCR's, with where it belongs. */
  inserts?: { text?: string; language?: string; offset: number; page: number }[];
}

type Passage = Chunk & { language: string | undefined };

export const chunkSkill: Skill<{ model?: string }> = {
  version: CHUNKER_VERSION,
  costly: false,
  inputs: {
    key: required('string'),
    text: required('string'),
    pages: incidental(['object']),
    headings: incidental(['object']),
    languageRuns: incidental(['object']),
    inserts: incidental(['object']),
  },
  outputs: { chunks: [{ key: 'string', text: 'string', page: 'number', headings: ['string'], language: 'string' }] },
  readParameters: (given) => readStrings(given, 'model'),
  async create({ model }, services) {
    const embedder = model === undefined ? undefined : await services.embedder(services.modelFor(model) ?? model);
    return {
      identity: embedder?.model.identity ?? 'estimated',
      batchSize: 64,
      parallelism: 1,
      async run(records) {
        const window = (await embedder?.budget()) ?? estimatedBudget(MAX_TOKENS_WITHOUT_MODEL);
        const budget: TokenBudget = {
          maxTokens: Math.min(window.maxTokens, MAX_TOKENS),
          countTokens: (text) => window.countTokens(text),
        };
        return records.map((inputs) => ({ outputs: { chunks: keyedChunks(inputs as unknown as Inputs, budget) } }));
      },
    };
  },
};

/** Keys are padded so that they sort in reading order. */
function keyedChunks(inputs: Inputs, budget: TokenBudget): object[] {
  return [...chunksOfText(inputs, budget), ...chunksOfInserts(inputs, budget)]
    .sort((a, b) => a.offset - b.offset)
    .map(({ text, page, headings, language }, index) => {
      return { key: `${inputs.key}_${String(index).padStart(6, '0')}`, text, page, headings, language };
    });
}

function chunksOfText({ text, pages = [], headings = [], languageRuns = [] }: Inputs, budget: TokenBudget): Passage[] {
  let run = 0;
  return chunkText({ content: text, pages, headings }, budget).map((chunk) => {
    const middle = chunk.offset + chunk.text.length / 2;
    while (run + 1 < languageRuns.length && languageRuns[run + 1].offset <= middle) run++;
    return { ...chunk, language: languageRuns[run]?.language };
  });
}

function chunksOfInserts({ inserts = [] }: Inputs, budget: TokenBudget): Passage[] {
  return inserts.flatMap(({ text = '', language, offset, page }) =>
    chunkText({ content: text, pages: [], headings: [] }, budget).map((chunk) => {
      // Half a step back: the insert comes before text that starts at the same offset, which is the next page's.
      return { ...chunk, offset: offset - 0.5, page: page || null, language };
    }),
  );
}
