import { once } from '../../definitions/once.js';
import { isNeverDocument, type Surroundings } from '../folder/folder-source.js';
import { Selection } from '../folder/globs.js';
import { lineageOf } from '../paths.js';
import type { Listing, Source, SourceItem } from '../source.js';
import type { ObjectSource } from './object-source.js';

/** `s3://bucket/prefix` as `ingest` reads it: a folder, or one object. Nothing is loaded until it is listed. */
export class IngestedPrefix implements Source {
  /** A bucket is never taken for an unmounted volume. */
  readonly innerRoots: readonly string[] = [];
  private readonly selections = new Map<string, Selection>();
  private readonly open = once(async (): Promise<ObjectSource> => {
    const [{ ObjectSource }, { openS3Store }] = await Promise.all([
      import('./object-source.js'),
      import('./s3-store.js'),
    ]);
    const [bucket, ...folders] = this.root.split('/').slice(2);
    return new ObjectSource(await openS3Store(bucket, ''), folders, (item) => this.admits(item));
  });

  constructor(
    readonly root: string,
    private readonly ingested: Surroundings['ingested'],
  ) {}

  async *list(): AsyncIterable<Listing> {
    const source = await this.open();
    const itself = await source.listRoot();
    if (itself) yield itself;
    if (!itself?.unreadable.length) yield* source.list();
  }

  async read(item: SourceItem, limit?: number): Promise<Uint8Array> {
    return (await this.open()).read(item, limit);
  }

  /** As in a folder, what was named is never hidden, and the nearest named path gives the globs. */
  private admits({ path, folder }: SourceItem): boolean {
    const named = lineageOf(path).flatMap((above) => this.ingested.get(above) ?? []);
    if (path.slice(named[0].path.length).split('/').some(isNeverDocument)) return false;
    const row = named.find(({ path, inherits }) => !inherits || path === this.root) ?? named[0];
    const selection = this.selections.get(row.path) ?? new Selection(row.path === path ? folder : row.path, row);
    this.selections.set(row.path, selection);
    return selection.admits(path, false);
  }
}
