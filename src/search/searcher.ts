import { GristmillError } from '../definitions/errors.js';
import type { FieldDefinition, IndexDefinition } from '../definitions/index-definition.js';
import type { ModelRecord } from '../definitions/model.js';
import type { Filter, SearchMode, TextQuery } from '../definitions/query.js';
import { readEntries, type StoredEntry } from '../store/entries.js';
import { listGenerations } from '../store/generations.js';
import { type Origin, readOrigins } from '../store/ledger.js';
import type { Sql, Store } from '../store/store.js';
import { type QueryWord, queryWords } from './analysis/query-words.js';
import { type Fields, retrievableValues, searchedVectorField } from './fields.js';
import { allowedSlots } from './filter/evaluate.js';
import { fuse } from './fusion.js';
import { holdsPassages } from './hits.js';
import { IndexView } from './index-view.js';
import { NO_MATCH, rank, slotsAtTop } from './ranking.js';
import { scoreKeywords } from './text/bm25.js';
import { VectorView } from './vector/vector-view.js';

/** In a hybrid search, this many of the best keyword hits get their exact cosine, however low it is. */
const KEYWORD_HITS_RESCORED = 200;

export interface SearchRequest {
  query: TextQuery;
  /** Default: hybrid where the index has vectors, else keyword. */
  mode?: SearchMode;
  filter?: Filter;
  top: number;
}

export interface SearchResults {
  index: IndexDefinition;
  /** A match has an origin unless the index holds passages, which name their own. */
  matches: { key: string; score: number; fields: Fields; origin?: Origin }[];
  /** What to highlight. */
  words: QueryWord[];
}

export type QueryEmbedder = (model: ModelRecord, text: string) => Promise<Float32Array>;

/** Answers queries on one index, always from its latest commit. */
export class Searcher {
  private view?: IndexView;
  private vectors?: VectorView;

  constructor(
    private readonly store: Store,
    private readonly index: string,
    private readonly embed: QueryEmbedder,
  ) {}

  async search(request: SearchRequest): Promise<SearchResults> {
    let embedded: { identity: string; vector: Float32Array } | undefined;
    // The model runs outside the snapshot, and the index may switch to another meanwhile: hence the loop.
    for (;;) {
      const outcome = await this.store.read(async (sql) => {
        const view = await this.currentView(sql);
        const model = this.modelFor(view, request);
        if (model && model.identity !== embedded?.identity) return { model };
        return { results: await this.run(sql, view, request, model && embedded && paddedFor(view, embedded.vector)) };
      });
      if (outcome.results) return outcome.results;
      const { text } = request.query as { text: string };
      embedded = { identity: outcome.model.identity, vector: await this.embed(outcome.model, text) };
    }
  }

  private async currentView(sql: Sql): Promise<IndexView> {
    const [active] = await listGenerations(sql, this.index);
    if (!active) throw await missingIndexError(sql, this.index);
    if (this.view?.generation.id !== active.id || this.view.generation.version !== active.version) {
      this.view = await IndexView.open(sql, active, this.view);
    }
    return this.view;
  }

  private modelFor(view: IndexView, { query, mode }: SearchRequest): ModelRecord | undefined {
    if (mode === 'keyword' || query.kind === 'all') return undefined;
    const model = searchedVectorField(view.generation.definition)?.model;
    if (mode && !model) {
      const advice = holdsPassages(view.generation.definition)
        ? 'Search it by keyword, or ingest it again without --no-embed.'
        : 'Search it by keyword: no field of it was filled by a model that can embed a query.';
      throw new GristmillError('invalid', `Index "${this.index}" has no vectors for a ${mode} search. ${advice}`);
    }
    return model;
  }

  private async run(sql: Sql, view: IndexView, request: SearchRequest, vector?: Float32Array): Promise<SearchResults> {
    const languages = (await view.languages(sql)).map(([language]) => language);
    const words = queryWords(request.query, languages);
    const scores = await this.score(sql, view, request, words, vector);
    const slots = await rank(sql, view, scores, request.top);
    const entries = await readEntries(
      sql,
      slots.map((slot) => view.ids[slot]),
    );
    const index = view.generation.definition;
    const items = holdsPassages(index) ? [] : [...new Set([...entries.values()].map(({ item }) => item))];
    const origins = new Map((items.length > 0 ? await readOrigins(sql, items) : []).map((one) => [one.id, one]));
    const matches = slots.map((slot) => {
      const { key, item, fields } = entries.get(view.ids[slot]) as StoredEntry;
      return { key, score: scores[slot], fields: retrievableValues(index.fields, fields), origin: origins.get(item) };
    });
    return { index, matches, words };
  }

  private async score(
    sql: Sql,
    view: IndexView,
    { query, mode, filter, top }: SearchRequest,
    words: readonly QueryWord[],
    vector: Float32Array | undefined,
  ): Promise<Float64Array> {
    const allowed = filter ? await allowedSlots(sql, view, filter) : view.live;
    if (query.kind === 'all') return new Float64Array(allowed).map((isAllowed) => (isAllowed ? 1 : NO_MATCH));
    if (vector && mode === 'vector') {
      const cosines = await (await this.vectorsOf(sql, view)).cosines(sql, vector, allowed, top);
      return cosines.map((cosine) => (cosine === NO_MATCH ? NO_MATCH : 1 / (2 - cosine)));
    }
    const keyword = await scoreKeywords(sql, view, words, query.kind === 'phrase');
    keepMatches(keyword.scores, allowed);
    if (!vector) return keyword.scores;
    const bestByWords = slotsAtTop(keyword.scores, KEYWORD_HITS_RESCORED);
    return fuse(keyword, await (await this.vectorsOf(sql, view)).cosines(sql, vector, allowed, top, bestByWords));
  }

  private async vectorsOf(sql: Sql, view: IndexView): Promise<VectorView> {
    if (this.vectors?.view !== view) {
      const field = searchedVectorField(view.generation.definition) as FieldDefinition;
      this.vectors = await VectorView.open(sql, view, field.name, this.vectors);
    }
    return this.vectors;
  }
}

/** A field may be longer than its model's vectors, which were then padded with zeros. */
function paddedFor({ generation }: IndexView, vector: Float32Array): Float32Array {
  const padded = new Float32Array(searchedVectorField(generation.definition)?.dimensions ?? vector.length);
  padded.set(vector);
  return padded;
}

function keepMatches(scores: Float64Array, allowed: Uint8Array): void {
  for (let slot = 0; slot < scores.length; slot++) if (scores[slot] === 0 || !allowed[slot]) scores[slot] = NO_MATCH;
}

export async function missingIndexError(sql: Sql, index: string): Promise<GristmillError> {
  const names = new Set((await listGenerations(sql)).map(({ definition }) => definition.name));
  const advice =
    names.size > 0 ? `The indexes are: ${[...names].join(', ')}.` : 'Make one with: gristmill ingest FOLDER';
  return new GristmillError('notFound', `There is no index "${index}". ${advice}`);
}
