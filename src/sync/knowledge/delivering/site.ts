import { equalButForCase } from '../../../enrich/path.js';
import { addPlace, dropPlace, readNamedPlaces, readPlaces } from '../../../store/knowledge.js';
import type { Sql } from '../../../store/store.js';
import type { Job } from '../../job.js';
import type { Destination, Places } from '../destination.js';
import { partsOfPlace } from '../names.js';

const CHARACTERS_PER_BATCH = 8_000_000;

/** One job's use of a destination, under its lock. */
export class Site {
  private readonly provided = new Set<string>();

  constructor(
    readonly job: Job,
    readonly id: string,
    private readonly destination: Destination,
    private readonly signal: AbortSignal,
  ) {}

  find(place: string): { places: Places; name: string } {
    const { kind, name } = partsOfPlace(place);
    return { places: this.destination[kind], name };
  }

  /** Sees that the table or container exists, and that it is on record first. */
  async provide(place: string): Promise<void> {
    if (this.provided.has(place)) return;
    const { places, name } = this.find(place);
    const isAbsent = (await places.stateOf(name)) === 'absent';
    const known = await this.job.store.read((sql) => readPlaces(sql, this.id));
    if (!known.some((row) => row.place === place)) {
      const isOurs = isAbsent || known.some((row) => row.isOurs && equalButForCase(row.place, place));
      await this.job.commit((sql) => addPlace(sql, this.id, place, isOurs));
    }
    if (isAbsent) await places.create(name);
    this.provided.add(place);
  }

  /** Drops the places that no skillset names any more, once they are empty, unless someone else made them. */
  async retireUnnamed(): Promise<void> {
    const named = await this.job.store.read((sql) => readNamedPlaces(sql, this.id));
    for (const { place, isOurs, confirmed } of await this.job.store.read((sql) => readPlaces(sql, this.id))) {
      if (confirmed > 0 || named.includes(place)) continue;
      const { places, name } = this.find(place);
      if (isOurs && (await places.stateOf(name)) === 'empty') await places.drop(name);
      await this.job.commit((sql) => dropPlace(sql, this.id, place));
      this.provided.clear();
    }
  }

  /** Goes through folders in order, as many at a time as memory should hold. */
  async *batches(
    list: (sql: Sql, after: string) => Promise<{ folder: string; size: number }[]>,
  ): AsyncIterable<string[]> {
    for (let after = ''; ; ) {
      const page = await this.job.store.read((sql) => list(sql, after));
      if (page.length === 0) return;
      let batch: string[] = [];
      let load = 0;
      for (const [at, { folder, size }] of page.entries()) {
        batch.push(folder);
        load += size;
        after = folder;
        if (load < CHARACTERS_PER_BATCH && at < page.length - 1) continue;
        this.signal.throwIfAborted();
        yield batch;
        [batch, load] = [[], 0];
      }
    }
  }

  close(): void {
    for (const places of Object.values(this.destination)) places.close?.();
  }
}
