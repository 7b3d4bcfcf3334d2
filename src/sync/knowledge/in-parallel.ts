import pMap from 'p-map';

const CALLS_AT_ONCE = 16;

/** After a failure it starts no more, and waits for those under way: none may land once the delivery has ended. */
export async function inParallel<Item>(items: Iterable<Item>, work: (item: Item) => Promise<unknown>): Promise<void> {
  const failures: unknown[] = [];
  await pMap(items, (item) => failures.length > 0 || work(item).catch((error) => failures.push(error)), {
    concurrency: CALLS_AT_ONCE,
  });
  if (failures.length > 0) throw failures[0];
}
