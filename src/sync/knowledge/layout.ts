// How the projections of a knowledge store relate to one another. All of it follows from the definition.
import { GristmillError } from '../../definitions/errors.js';
import type { BlobProjection, KnowledgeStoreDefinition, TableProjection } from '../../definitions/skillset.js';
import { equalButForCase, type Path, parsePath } from '../../enrich/path.js';
import { ColumnNames, KEY_COLUMNS, placeOf } from './names.js';

export interface Projection {
  kind: 'table' | 'object' | 'file';
  definition: TableProjection | BlobProjection;
  /** Of the table or container. */
  name: string;
  place: string;
  /** Each node that this matches gives a row or a blob. */
  path: Path;
  /** The column or property that holds its own generated key. */
  keyName?: string;
  /** Its columns or properties that hold the keys of others: of those above it, and of blobs at or below a row. */
  references: { name: string; target: Projection }[];
  /** What its rows leave to other projections, as paths below its own. */
  slices: Path[];
}

export function projectionsOf({ projections, parameters }: KnowledgeStoreDefinition): Projection[] {
  const synthesizes = parameters?.synthesizeGeneratedKeyName ?? false;
  return projections.flatMap(({ tables, objects, files }) => {
    const group = [
      ...tables.map((definition) => projectionOf('table', definition, true)),
      ...objects.map((definition) => projectionOf('object', definition, synthesizes)),
      ...files.map((definition) => projectionOf('file', definition, synthesizes)),
    ];
    for (const projection of group) relate(projection, group);
    return group;
  });
}

/** The columns that tables are joined on. */
export function keyNamesOf({ keyName, references }: Projection): string[] {
  return [...(keyName === undefined ? [] : [keyName]), ...references.map(({ name }) => name)];
}

function projectionOf(kind: Projection['kind'], definition: Projection['definition'], namesKey: boolean): Projection {
  const name = 'tableName' in definition ? definition.tableName : definition.storageContainer;
  if (kind === 'table' && !/^(?!sqlite_)\P{Cc}+$/iu.test(name)) {
    throw new GristmillError('invalid', `"${name}" cannot name a table of the knowledge store`);
  }
  if (kind !== 'table' && !/^[A-Za-z0-9][\w-]{0,62}$/.test(name)) {
    const rule = 'up to 63 letters, digits and dashes';
    throw new GristmillError('invalid', `"${name}" cannot name a container of the knowledge store, which has ${rule}`);
  }
  return {
    kind,
    definition,
    name,
    place: placeOf(kind === 'table' ? 'table' : 'container', name),
    path: parsePath('source' in definition ? definition.source : definition.sourceContext),
    keyName: definition.generatedKeyName || (namesKey ? `${name}Key` : undefined),
    references: [],
    slices: [],
  };
}

function relate(projection: Projection, group: readonly Projection[]): void {
  if (projection.kind === 'file') return;
  const isTable = projection.kind === 'table';
  const held = group.filter((blob) => blob.kind !== 'table' && parentsOf(blob, group, 'table').includes(projection));
  const parents = [...parentsOf(projection, group, 'table'), ...parentsOf(projection, group, 'object')];
  const names = new ColumnNames(isTable ? KEY_COLUMNS : []);
  projection.keyName &&= names.take(projection.keyName);
  for (const target of [...parents, ...held]) {
    const name = target.definition.referenceKeyName || target.keyName;
    if (name) projection.references.push({ name: names.take(name), target });
  }
  if (!isTable || !('source' in projection.definition)) return;
  for (const { kind, path } of group) {
    if (kind === 'object' || !startsWith(path, projection.path)) continue;
    const below = path.slice(projection.path.length);
    if (kind === 'file') projection.slices.push([...below, 'data']);
    else if (below.length > 0) projection.slices.push(below);
  }
}

/** The nearest ones above it. A blob also belongs to a row that is made of the same node. */
function parentsOf(child: Projection, group: readonly Projection[], kind: Projection['kind']): Projection[] {
  const mayBeLevel = kind === 'table' && child.kind !== 'table';
  const above = group.filter(
    (other) =>
      other.kind === kind &&
      startsWith(child.path, other.path) &&
      (mayBeLevel || other.path.length < child.path.length),
  );
  const depth = Math.max(...above.map(({ path }) => path.length));
  return above.filter(({ path }) => path.length === depth);
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((step, at) => equalButForCase(step, path[at]));
}
