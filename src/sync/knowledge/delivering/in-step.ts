// Empties the outbox into a destination. What is about to change is first recorded as being in doubt, so that a
// crash at any point leaves nothing at the destination that the outbox does not know of.
import type { KnowledgeStoreDefinition } from '../../../definitions/skillset.js';
import { precedences } from '../../../store/claims.js';
import {
  clearDue,
  markDue,
  namePlaces,
  readDelivered,
  readDocuments,
  readDue,
  releasePayloads,
  saveDelivered,
} from '../../../store/knowledge.js';
import { readOrigins } from '../../../store/ledger.js';
import { requeueDocuments } from '../../../store/resets.js';
import type { Sql } from '../../../store/store.js';
import { groupBy } from '../group-by.js';
import { keyNamesOf, projectionsOf } from '../layout.js';
import { requeueLost } from './losses.js';
import { DeliveryReport } from './report.js';
import { type Claimant, Settlement } from './settlement.js';
import type { Site } from './site.js';

export async function bringInStep(site: Site, definition: KnowledgeStoreDefinition): Promise<void> {
  const { job, id } = site;
  const byPlace = groupBy(projectionsOf(definition), ({ place }) => place);
  await job.commit((sql) => namePlaces(sql, job.pipeline, [...byPlace.keys()]));
  await requeueLost(site);
  const report = new DeliveryReport(job);
  try {
    for await (const folders of site.batches((sql, after) => readDue(sql, job.pipeline, id, after))) {
      await deliverBatch(site, folders, report);
    }
  } finally {
    report.close();
  }
  await site.retireUnnamed();
  for (const [place, projections] of byPlace) {
    await site.provide(place);
    const { places, name } = site.find(place);
    await places.tidy?.(name, projections.flatMap(keyNamesOf));
  }
}

async function deliverBatch(site: Site, folders: readonly string[], report: DeliveryReport): Promise<void> {
  const { job, id } = site;
  const settlements = await job.store.read((sql) => settle(sql, id, folders));
  const changing = settlements.filter(({ hasChanges }) => hasChanges);
  const removals = groupBy(
    changing.flatMap(({ removals }) => removals),
    ({ place }) => place,
  );
  const writes = groupBy(
    changing.flatMap(({ writes }) => writes),
    ({ place }) => place,
  );
  for (const place of [...removals.keys(), ...writes.keys()]) await site.provide(place);

  const doubts = changing.map(({ folder, before, manifest }) => ({ folder, from: before, to: manifest }));
  const displaced = changing.flatMap(({ displaced }) => displaced.map(({ item }) => item));
  await job.commit(async (sql) => {
    await saveDelivered(sql, id, doubts);
    // Built again by the next run, their content then waits in the outbox for its turn.
    await requeueDocuments(sql, displaced);
  });

  // Removals come first: two spellings of a name may be one place.
  for (const [place, addresses] of removals) {
    const { places, name } = site.find(place);
    await places.remove(name, addresses);
  }
  for (const [place, parcels] of writes) {
    const { places, name } = site.find(place);
    await places.write(name, parcels, report);
  }

  for (const settlement of settlements) {
    settlement.confirm();
    report.add(settlement);
  }
  await job.commit(async (sql) => {
    await saveDelivered(
      sql,
      id,
      doubts.map(({ folder, to }, at) => ({ folder, from: to, to: changing[at].manifest })),
    );
    await releasePayloads(
      sql,
      settlements.flatMap(({ delivered }) => delivered),
    );
    await clearDue(sql, job.pipeline, folders);
    await markDue(
      sql,
      settlements.flatMap(({ isFinal, claimants }) => (isFinal ? [] : claimants)),
    );
  });
}

async function settle(sql: Sql, destination: string, folders: readonly string[]): Promise<Settlement[]> {
  const delivered = await readDelivered(sql, destination, folders);
  const documents = await readDocuments(sql, destination, folders);
  const items = documents.map(({ item }) => item);
  const orphans = new Set((await readOrigins(sql, items)).flatMap(({ id, state }) => (state === 'orphan' ? [id] : [])));
  const byFolder = groupBy(
    documents.map((document): Claimant => ({ ...document, isOrphan: orphans.has(document.item) })),
    ({ folder }) => folder,
  );
  const rivals = [...byFolder.values()].filter(({ length }) => length > 1);
  const precedence = await precedences(
    sql,
    rivals.flat().map(({ item }) => item),
  );
  // In the order of the store's own comparison, which decides who has a key in the index.
  const rankOf = ({ item }: Claimant): Buffer => Buffer.from(precedence.get(item) ?? '');
  for (const claimants of rivals) claimants.sort((a, b) => rankOf(b).compare(rankOf(a)));
  return folders.map((folder) => new Settlement(folder, byFolder.get(folder) ?? [], delivered.get(folder) ?? []));
}
