export interface Metrics {
  ndcg: number;
  recall: number;
  mrr: number;
}

/** The measures of one ranking, cut at `top`. A document is relevant or it is not. */
export function measure(ranking: readonly string[], relevant: ReadonlySet<string>, top: number): Metrics {
  const gainAt = (rank: number): number => 1 / Math.log2(rank + 2);
  const found = ranking.slice(0, top).flatMap((id, rank) => (relevant.has(id) ? [rank] : []));
  const ideal = Array.from({ length: Math.min(top, relevant.size) }, (_, rank) => rank);
  const gainOf = (ranks: number[]): number => ranks.reduce((sum, rank) => sum + gainAt(rank), 0);
  return {
    ndcg: gainOf(found) / gainOf(ideal),
    recall: found.length / relevant.size,
    mrr: found.length > 0 ? 1 / (found[0] + 1) : 0,
  };
}

export function mean(all: readonly Metrics[]): Metrics {
  const meanOf = (name: keyof Metrics): number => all.reduce((sum, metrics) => sum + metrics[name], 0) / all.length;
  return { ndcg: meanOf('ndcg'), recall: meanOf('recall'), mrr: meanOf('mrr') };
}
