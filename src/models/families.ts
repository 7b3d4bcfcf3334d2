export type Pooling = 'mean' | 'cls' | 'max' | 'lasttoken';

/** How a model wants to be used. */
export interface Usage {
  pooling: Pooling;
  /** Tokens in one run, with the special ones. */
  window: number;
  queryPrefix: string;
  documentPrefix: string;
}

const SEARCH_INSTRUCTION = 'Represent this sentence for searching relevant passages: ';

const FAMILIES: [name: RegExp, usage: Partial<Usage>][] = [
  [/\ball-minilm-l12/i, { pooling: 'mean', window: 128 }],
  [/\ball-minilm/i, { pooling: 'mean', window: 256 }],
  [/\ball-mpnet-base/i, { pooling: 'mean', window: 384 }],
  [/\bparaphrase-(multilingual|minilm)/i, { pooling: 'mean', window: 128 }],
  [/\bmulti-qa-.*-cos-/i, { pooling: 'mean' }],
  [/\be5-(small|base|large)(?!.*instruct)/i, { pooling: 'mean', queryPrefix: 'query: ', documentPrefix: 'passage: ' }],
  [/\bbge-(small|base|large)-en/i, { pooling: 'cls', queryPrefix: SEARCH_INSTRUCTION }],
  [/\bbge-m3/i, { pooling: 'cls' }],
  [/\bmxbai-embed-large/i, { pooling: 'cls', queryPrefix: SEARCH_INSTRUCTION }],
  [/\barctic-embed(2|-[ml]-v2)/i, { pooling: 'cls', queryPrefix: 'query: ' }],
  [/\barctic-embed/i, { pooling: 'cls', queryPrefix: SEARCH_INSTRUCTION }],
  [/\bnomic-embed-text/i, { pooling: 'mean', queryPrefix: 'search_query: ', documentPrefix: 'search_document: ' }],
];

/** What is known of a model by its name alone: model cards give prefixes in prose, and mirrors drop config files. */
export function usageOfFamily(...names: string[]): Partial<Usage> {
  return names.map((name) => FAMILIES.find(([pattern]) => pattern.test(name))?.[1]).find(Boolean) ?? {};
}
