import { isVectorField } from '../definitions/index-definition.js';
import { addClaims, bestClaims, type Claim, dropClaimsTo } from '../store/claims.js';
import { deleteEntries, findKeys, readEntries } from '../store/entries.js';
import type { Generation } from '../store/generations.js';
import type { Sql } from '../store/store.js';
import { readVectors } from '../store/vectors.js';

/** A key that more than one document writes, with the ledger ids of the winner and the runner-up. */
export interface Contest {
  key: string;
  items: number[];
}

export interface Settlement {
  /** The claims that are to be entries. */
  winners: Claim[];
  /** The numbers of the entries that were deleted to make room. */
  displaced: number[];
  contests: Contest[];
}

/** Leaves one entry for each key, whatever the order in which claims came. `reopened` keys have lost a claim. */
export async function settleKeys(
  sql: Sql,
  generation: Generation,
  claims: Claim[],
  reopened: readonly string[],
): Promise<Settlement> {
  const contested = new Set(reopened);
  const keys = new Set<string>();
  for (const { entry } of claims) (keys.has(entry.key) ? contested : keys).add(entry.key);
  const holders = await findKeys(sql, generation.id, [...keys, ...reopened]);
  for (const { key } of holders) contested.add(key);
  if (contested.size === 0) return { winners: claims, displaced: [], contests: [] };

  const displaced = holders.map(({ id }) => id);
  const rivals = claims.filter(({ entry }) => contested.has(entry.key));
  await addClaims(sql, generation.id, [...(await claimsOf(sql, generation, displaced)), ...rivals]);
  await deleteEntries(sql, displaced);
  const winners = claims.filter(({ entry }) => !contested.has(entry.key));
  const contests: Contest[] = [];
  for (const key of contested) {
    const best = await bestClaims(sql, generation.id, key);
    winners.push(...best.slice(0, 1));
    if (best.length > 1) contests.push({ key, items: best.map(({ item }) => item) });
    else await dropClaimsTo(sql, generation.id, key);
  }
  return { winners, displaced, contests };
}

async function claimsOf(sql: Sql, { definition }: Generation, ids: readonly number[]): Promise<Claim[]> {
  const claims = new Map<number, Claim>();
  for (const [id, { item, key, fields }] of await readEntries(sql, ids)) {
    claims.set(id, { item, entry: { key, fields, vectors: {} } });
  }
  for (const { name } of definition.fields.filter(isVectorField)) {
    for (const { entry, data } of await readVectors(sql, name, ids)) {
      (claims.get(entry) as Claim).entry.vectors[name] = new Float32Array(new Uint8Array(data).buffer);
    }
  }
  return [...claims.values()];
}
