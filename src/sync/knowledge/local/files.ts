import { existsSync, readdirSync } from 'node:fs';
import { mkdir, opendir, realpath, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode } from '../../../definitions/errors.js';
import { equalButForCase } from '../../../enrich/path.js';
import { type Address, blobOf, type Parcel, type Places, type Remarks } from '../destination.js';
import { groupBy } from '../group-by.js';
import { inParallel } from '../in-parallel.js';

/** A folder for each container, and in that one for each document. */
export class LocalFiles implements Places {
  readonly census = {
    count: (container: string): Promise<number> => this.count(container),
    holds: (container: string, { folder, name }: Address): boolean =>
      existsSync(join(this.root, container, folder, name)),
  };

  constructor(private readonly root: string) {}

  async stateOf(container: string): ReturnType<Places['stateOf']> {
    if (!existsSync(join(this.root, container))) return 'absent';
    for await (const _entry of await opendir(join(this.root, container))) return 'filled';
    return 'empty';
  }

  async create(container: string): Promise<void> {
    await mkdir(join(this.root, container), { recursive: true, mode: 0o700 });
  }

  drop(container: string): Promise<void> {
    return rmdir(join(this.root, container));
  }

  write(container: string, parcels: readonly Parcel[], remarks: Remarks): Promise<void> {
    return inParallel(
      groupBy(parcels, ({ folder }) => folder),
      async ([folder, own]) => {
        const path = join(this.root, container, folder);
        await mkdir(path, { recursive: true, mode: 0o700 });
        for (const parcel of own) {
          if (await belongsToTwin(path, parcel)) {
            const advice = 'Put the store on a volume that can, or map the key with fixedLengthEncode';
            remarks.refuse(parcel, `this file system cannot tell the key from one in another letter case. ${advice}`);
          } else {
            await writeFile(join(path, parcel.name), blobOf(parcel).bytes, { mode: 0o600, flush: true });
          }
        }
      },
    );
  }

  remove(container: string, addresses: readonly Address[]): Promise<void> {
    return inParallel(
      groupBy(addresses, ({ folder }) => folder),
      async ([folder, own]) => {
        const path = join(this.root, container, folder);
        try {
          for (const one of own) if (!(await belongsToTwin(path, one))) await rm(join(path, one.name), { force: true });
          await rmdir(path);
        } catch (error) {
          if (!hasCode(error, 'ENOENT', 'ENOTEMPTY')) throw error;
        }
      },
    );
  }

  private async count(container: string): Promise<number> {
    let count = 0;
    for await (const entry of await opendir(join(this.root, container))) {
      if (!entry.isDirectory()) continue;
      count += readdirSync(join(this.root, container, entry.name)).filter((name) => !name.startsWith('.')).length;
    }
    return count;
  }
}

/** Where letter case does not count, two keys may share a folder. An image's name, unlike an object's, then clashes. */
async function belongsToTwin(path: string, { folder, name }: Address): Promise<boolean> {
  if (name.endsWith('.json')) return false;
  const spelling = basename(await realpath(path));
  return spelling !== folder && equalButForCase(spelling, folder);
}
