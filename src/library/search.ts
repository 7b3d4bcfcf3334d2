import { GristmillError } from '../definitions/errors.js';
import type { FieldValue } from '../definitions/index-definition.js';
import type { Embedder, ModelRecord } from '../definitions/model.js';
import { SEARCH_MODES, type SearchMode, type TextQuery } from '../definitions/query.js';
import type { ModelSettings } from '../models/settings.js';
import { parseODataFilter } from '../search/filter/odata.js';
import { type Highlight, highlight } from '../search/highlight.js';
import { passageFinder } from '../search/hits.js';
import { Searcher } from '../search/searcher.js';
import type { Store } from '../store/store.js';
import { indexNameOf } from '../sync/ingest/options.js';

const MAX_QUERY_LENGTH = 20_000;

export interface SearchOptions {
  /** Default: `default`. */
  index?: string;
  /** Default 10. There is no cap. */
  top?: number;
  /** Default: hybrid where the index has vectors, else keyword. */
  mode?: SearchMode;
  /** An OData filter, such as `extension eq '.pdf' and page le 3`. */
  filter?: string;
  /** Finds only passages that have the words side by side, in order. A keyword search. */
  phrase?: boolean;
  /** Gives each hit its `highlights`. */
  highlight?: boolean;
}

export interface Hit {
  id: string;
  /** The absolute path or the URI of the file, or of the table. */
  source: string;
  title: string;
  text: string;
  /** The page, slide or sheet, from 1. Null where the format has none. */
  page: number | null;
  score: number;
  fields: Record<string, FieldValue>;
  /** Where `text` has the query's words, or its phrase. */
  highlights?: Highlight[];
}

export function checkTop(top: number): number {
  if (top >= 1 && Math.floor(top) === top) return top;
  throw new GristmillError('invalid', `top must be a whole number of at least 1, not ${top}`);
}

/** Searches any index, keeping what it has loaded for the next search. */
export class PassageSearch {
  private readonly searchers = new Map<string, Searcher>();
  private readonly embedders = new Map<string, Embedder>();

  constructor(
    private readonly store: Store,
    private readonly models: ModelSettings,
  ) {}

  async search(text: string, options: SearchOptions): Promise<{ hits: Hit[] }> {
    const { mode = options.phrase ? 'keyword' : undefined, top = 10, filter } = options;
    if (mode !== undefined && !SEARCH_MODES.includes(mode))
      refuse(`mode must be one of ${SEARCH_MODES.join(', ')}, not ${mode}`);
    if (options.phrase && mode !== 'keyword') refuse(`A phrase search is a keyword search, and cannot be ${mode}`);
    const request = {
      query: toQuery(text.trim(), options.phrase),
      mode,
      top: checkTop(top),
      filter: filter === undefined ? undefined : parseODataFilter(filter),
    };
    const { index, matches, words } = await this.searcherFor(indexNameOf(options)).search(request);
    const passageOf = passageFinder(index, words);
    const hits = matches.map(({ key, score, fields, origin }): Hit => {
      const hit = { id: key, ...passageOf(fields, origin), score, fields };
      if (!options.highlight) return hit;
      const language = index.languageField && fields[index.languageField];
      return { ...hit, highlights: highlight(hit.text, language, words, request.query.kind === 'phrase') };
    });
    return { hits };
  }

  async close(): Promise<void> {
    await Promise.all([...this.embedders.values()].map((embedder) => embedder.close()));
  }

  private searcherFor(index: string): Searcher {
    const searcher =
      this.searchers.get(index) ?? new Searcher(this.store, index, (model, text) => this.embed(model, text));
    this.searchers.set(index, searcher);
    return searcher;
  }

  private async embed(model: ModelRecord, text: string): Promise<Float32Array> {
    const { openEmbedder } = await import('../models/embedder.js');
    const name = `${model.reference} ${model.identity}`;
    const embedder = this.embedders.get(name) ?? openEmbedder(model, this.models);
    this.embedders.set(name, embedder);
    return (await embedder.embed([text], 'query'))[0];
  }
}

function toQuery(text: string, phrase: boolean | undefined): TextQuery {
  if (text === '') refuse('There is nothing to search for. To list everything, search for *');
  if (text.length > MAX_QUERY_LENGTH) refuse(`A query may have at most ${MAX_QUERY_LENGTH} characters`);
  return text === '*' ? { kind: 'all' } : { kind: phrase ? 'phrase' : 'words', text };
}

function refuse(problem: string): never {
  throw new GristmillError('invalid', problem);
}
