import { extname, sep } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import type { SearchMode } from '../../definitions/query.js';
import { type Metrics, mean, measure } from './metrics.js';
import type { TestCollection } from './test-collection.js';

export interface Evaluation {
  /** Those with at least one relevant document. */
  queries: number;
  top: number;
  modes: Partial<Record<SearchMode, Metrics>>;
  warnings: string[];
}

/** The files of the best `top` chunks, best first. */
export type SourceSearch = (text: string, mode: SearchMode, top: number) => Promise<string[]>;

/** Ranks files by their best chunk, and scores that against the judgements. `sources` are all the index's files. */
export async function evaluate(
  { queries, relevant }: TestCollection,
  sources: readonly string[],
  search: SourceSearch,
  modes: readonly SearchMode[],
  top: number,
): Promise<Evaluation> {
  const judged = [...queries].filter(([id]) => relevant.has(id));
  if (judged.length === 0) {
    const [[asked], [answered]] = [queries.keys(), relevant.keys()];
    const ids = `the queries have ids such as "${asked}", and the judgements such as "${answered}"`;
    throw new GristmillError('invalid', `No query has a relevant document: ${ids}`);
  }
  const wanted = new Set(judged.flatMap(([id]) => [...(relevant.get(id) as Set<string>)]));
  const idOf = matchIds(sources, wanted);
  if (idOf.size === 0) {
    const [example] = wanted;
    throw new GristmillError(
      'invalid',
      `No judged document, such as "${example}", is in the index. An id is a file's name or the end of its path.`,
    );
  }
  const warnings: string[] = [];
  const absent = wanted.size - new Set(idOf.values()).size;
  if (absent > 0)
    warnings.push(`Relevant documents that are not in the index, and count as missed: ${absent} of ${wanted.size}`);
  if (judged.length < queries.size)
    warnings.push(`Queries left out, having no relevant document: ${queries.size - judged.length}`);
  if (judged.length < relevant.size)
    warnings.push(`Judged queries missing from the queries file: ${relevant.size - judged.length}`);

  const evaluation: Evaluation = { queries: judged.length, top, modes: {}, warnings };
  for (const mode of modes) {
    const all: Metrics[] = [];
    for (const [id, text] of judged) {
      const files = await bestFiles((depth) => search(text, mode, depth), top);
      all.push(
        measure([...new Set(files.map((file) => idOf.get(file) ?? file))], relevant.get(id) as Set<string>, top),
      );
    }
    evaluation.modes[mode] = mean(all);
  }
  return evaluation;
}

async function bestFiles(search: (depth: number) => Promise<string[]>, top: number): Promise<string[]> {
  for (let depth = top * 3; ; depth *= 4) {
    const hits = await search(depth);
    const files = [...new Set(hits)];
    if (files.length >= top || hits.length < depth) return files;
  }
}

/** The judged id of each file that has one: the end of its path, with or without the extension. */
function matchIds(sources: readonly string[], ids: ReadonlySet<string>): Map<string, string> {
  const idOf = new Map<string, string>();
  const fileOf = new Map<string, string>();
  for (const source of sources) {
    const steps = source.split(sep);
    const id = steps
      .map((_, from) => steps.slice(from).join('/'))
      .flatMap((ending) => [ending, ending.slice(0, ending.length - extname(source).length)])
      .find((ending) => ids.has(ending));
    if (id === undefined) continue;
    if (fileOf.has(id)) {
      throw new GristmillError(
        'invalid',
        `The judged id "${id}" fits both ${fileOf.get(id)} and ${source}. Give more of the path.`,
      );
    }
    idOf.set(source, id);
    fileOf.set(id, source);
  }
  return idOf;
}
