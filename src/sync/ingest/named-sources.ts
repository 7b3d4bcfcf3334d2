// The paths that a run names, and how they stand to those that earlier runs named.
import { relative, resolve, sep } from 'node:path';
import { digestOf } from '../../definitions/digest.js';
import { FolderSource } from '../../sources/folder/folder-source.js';
import { IngestedPrefix } from '../../sources/objects/ingested-prefix.js';
import { canonicalPath, isS3Url, isWithin, lineageOf } from '../../sources/paths.js';
import type { Source } from '../../sources/source.js';
import type { SourceRow } from '../../store/sources.js';
import type { IngestOptions } from './options.js';

export class NamedSources {
  /** This run's. */
  readonly named: SourceRow[];
  /** This run's and the earlier ones, as they are to be recorded. */
  readonly all: SourceRow[];
  /** Earlier sources whose path, as it was named, now leads to one of this run's. */
  readonly superseded: { old: SourceRow; by: SourceRow }[];

  /** `paths` are absolute, or S3 URLs. */
  constructor(paths: readonly string[], options: IngestOptions, known: readonly SourceRow[]) {
    const named = byPath(paths.map((path) => rowFor(path, options)));
    const before = byPath(known);
    const globsOf = (row?: SourceRow): string => digestOf([row?.include, row?.exclude]);
    const hasNewGlobs = (path: string): boolean =>
      named.has(path) && globsOf(named.get(path)) !== globsOf(before.get(path));
    const others = known
      .filter(({ path }) => !named.has(path))
      .map((row) => (lineageOf(row.path).some(hasNewGlobs) ? { ...row, inherits: true } : row));
    this.named = [...named.values()];
    this.all = [...this.named, ...others];

    const byName = new Map(this.named.map((row) => [row.namedAs ?? row.path, row]));
    this.superseded = others.flatMap((old) => {
      const by = byName.get(old.namedAs ?? old.path);
      const overlaps = ({ path }: SourceRow): boolean => isWithin(path, old.path) || isWithin(old.path, path);
      return by && !this.all.some((other) => other !== old && overlaps(other)) ? [{ old, by }] : [];
    });
  }

  /** A path within another is synced as part of it. */
  toSync(which: 'named' | 'all', ownPaths: readonly string[]): Source[] {
    const rows = byPath(this[which]);
    const innerRoots = new Map<string, string[]>();
    const outermost = (path: string): string => lineageOf(path).findLast((above) => rows.has(above)) as string;
    for (const path of rows.keys()) innerRoots.set(outermost(path), []);
    for (const { path } of this.named) if (!innerRoots.has(path)) innerRoots.get(outermost(path))?.push(path);
    for (const { old } of this.superseded) innerRoots.delete(old.path);
    const waysToIngested = new Set(this.all.flatMap(({ path }) => lineageOf(path)));
    const surroundings = { ownPaths, ingested: byPath(this.all), waysToIngested };
    return [...innerRoots].map(([root, inner]) =>
      isS3Url(root)
        ? new IngestedPrefix(root, surroundings.ingested)
        : new FolderSource(rows.get(root) as SourceRow, surroundings, inner),
    );
  }
}

function byPath(rows: readonly SourceRow[]): Map<string, SourceRow> {
  return new Map(rows.map((row) => [row.path, row]));
}

function rowFor(named: string, { include = [], exclude = [] }: IngestOptions): SourceRow {
  if (isS3Url(named)) return { path: named, include: [...include], exclude: [...exclude] };
  const path = canonicalPath(named);
  // A glob is relative to the source, but a shell completes it from the working folder: both readings count.
  const readingsOf = (glob: string): string[] => {
    const root = [named, path].find(
      (one) => glob.includes('/') && resolve(glob) !== one && isWithin(resolve(glob), one),
    );
    const fromRoot = root && relative(root, resolve(glob)).replaceAll(sep, '/');
    return fromRoot && fromRoot !== glob ? [glob, `./${fromRoot}`] : [glob];
  };
  const globs = { include: include.flatMap(readingsOf), exclude: exclude.flatMap(readingsOf) };
  return { path, ...globs, ...(path !== named && { namedAs: named }) };
}
