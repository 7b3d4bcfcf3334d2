// Rows and blobs that someone has deleted. Their content left the outbox, so only their documents can give it again.
import {
  findProjecting,
  listDelivered,
  type Manifest,
  markDue,
  readDelivered,
  readPlaces,
  saveDelivered,
} from '../../../store/knowledge.js';
import { requeueDocuments } from '../../../store/resets.js';
import type { Address } from '../destination.js';
import type { Site } from './site.js';

export async function requeueLost(site: Site): Promise<void> {
  const { job, id } = site;
  const damaged = await findDamage(site);
  if (damaged.size === 0) return;
  for await (const folders of site.batches((sql, after) => listDelivered(sql, id, after))) {
    const delivered = await job.store.read((sql) => readDelivered(sql, id, folders));
    const changes = [...delivered].flatMap(([folder, from]) => {
      const to: Manifest = from.filter(([place, name]) => damaged.get(place)?.({ folder, name }) ?? true);
      return to.length < from.length ? [{ folder, from, to }] : [];
    });
    if (changes.length === 0) continue;
    await job.commit(async (sql) => {
      const documents = await findProjecting(
        sql,
        id,
        changes.map(({ folder }) => folder),
      );
      await saveDelivered(sql, id, changes);
      await markDue(sql, documents);
      await requeueDocuments(
        sql,
        documents.map(({ item }) => item),
      );
    });
  }
}

/** For each place that holds less than it should, a way to see what it still has. */
async function findDamage(site: Site): Promise<Map<string, (address: Address) => boolean>> {
  const damaged = new Map<string, (address: Address) => boolean>();
  for (const { place, confirmed } of await site.job.store.read((sql) => readPlaces(sql, site.id))) {
    if (confirmed === 0) continue;
    const { places, name } = site.find(place);
    const { census } = places;
    if ((await places.stateOf(name)) !== 'filled') damaged.set(place, () => false);
    else if (census && (await census.count(name)) < confirmed) damaged.set(place, (one) => census.holds(name, one));
  }
  return damaged;
}
