// The knowledge store's outbox. A "place" is a table or container, and a "folder" is a document's key as it appears
// there. Manifests say what each document projects and what each destination holds; a folder is due until they agree.
import type { Sql } from './store.js';

/** The rows and blobs of one folder. An empty digest means that the destination may hold any version, or none. */
export type Manifest = [place: string, name: string, digest: string][];

export interface ProjectingDocument {
  item: number;
  pipeline: string;
  /** Documents with the same scope and folder are versions of one another. */
  scope: string;
  folder: string;
  manifest: Manifest;
  /** The content of each line of the manifest. Empty once delivered. */
  payloads: string[];
}

export interface PlaceRow {
  place: string;
  /** 1 if a delivery created it. */
  isOurs: number;
  /** How many rows or blobs it is known to hold. */
  confirmed: number;
}

const FOLDERS_PER_PAGE = 2000;

export async function addDocuments(sql: Sql, documents: readonly ProjectingDocument[]): Promise<void> {
  await sql.runEach(
    'INSERT INTO knowledge_documents (item, pipeline, scope, folder, size, manifest) VALUES (?, ?, ?, ?, ?, ?)',
    documents.map(({ item, pipeline, scope, folder, manifest, payloads }) => {
      const size = payloads.reduce((sum, { length }) => sum + length, 0);
      return [item, pipeline, scope, folder, size, JSON.stringify(manifest)];
    }),
  );
  await sql.runEach(
    'INSERT INTO knowledge_payloads (item, position, content) VALUES (?, ?, ?)',
    documents.flatMap(({ item, payloads }) => payloads.map((content, position) => [item, position, content])),
  );
  await markDue(sql, documents);
}

/** Returns those of the items that projected anything. */
export async function dropDocuments(sql: Sql, items: readonly number[]): Promise<{ folder: string }[]> {
  await sql.run('DELETE FROM knowledge_payloads WHERE item IN (?*)', items);
  return sql.all('DELETE FROM knowledge_documents WHERE item IN (?*) RETURNING folder', items);
}

/** The documents of every pipeline that delivers to the destination. */
export function findProjecting(
  sql: Sql,
  destination: string,
  folders: readonly string[],
): Promise<(Omit<ProjectingDocument, 'manifest' | 'payloads'> & { manifest: string })[]> {
  return sql.all(
    `SELECT item, pipeline, scope, folder, manifest FROM knowledge_documents
     WHERE folder IN (?*) AND pipeline IN (SELECT pipeline FROM knowledge_pipelines WHERE destination = ?)`,
    folders,
    destination,
  );
}

/** The same, with their payloads. */
export async function readDocuments(
  sql: Sql,
  destination: string,
  folders: readonly string[],
): Promise<ProjectingDocument[]> {
  const rows = await findProjecting(sql, destination, folders);
  const documents = new Map<number, ProjectingDocument>(
    rows.map((row) => [row.item, { ...row, manifest: JSON.parse(row.manifest), payloads: [] }]),
  );
  const payloads = await sql.all<{ item: number; content: string }>(
    'SELECT item, content FROM knowledge_payloads WHERE item IN (?*) ORDER BY item, position',
    [...documents.keys()],
  );
  for (const { item, content } of payloads) documents.get(item)?.payloads.push(content);
  return [...documents.values()];
}

/** Spares a document that another pipeline's run has committed again since it was read. */
export function releasePayloads(sql: Sql, documents: readonly ProjectingDocument[]): Promise<void> {
  return sql.runEach(
    `DELETE FROM knowledge_payloads
     WHERE item = (SELECT item FROM knowledge_documents WHERE item = ? AND folder = ? AND manifest = ?)`,
    documents.map(({ item, folder, manifest }) => [item, folder, JSON.stringify(manifest)]),
  );
}

export function markDue(sql: Sql, due: readonly { pipeline: string; folder: string }[]): Promise<void> {
  return sql.runEach(
    'INSERT INTO knowledge_due (pipeline, folder) VALUES (?, ?) ON CONFLICT DO NOTHING',
    due.map(({ pipeline, folder }) => [pipeline, folder]),
  );
}

export async function clearDue(sql: Sql, pipeline: string, folders: readonly string[]): Promise<void> {
  await sql.run('DELETE FROM knowledge_due WHERE pipeline = ? AND folder IN (?*)', pipeline, folders);
}

/** The next due folders, each with about the number of characters that delivering it reads. */
export function readDue(
  sql: Sql,
  pipeline: string,
  destination: string,
  after: string,
): Promise<{ folder: string; size: number }[]> {
  return sql.all(
    `SELECT folder,
       coalesce((SELECT sum(size) FROM knowledge_documents WHERE folder = due.folder), 0) +
       coalesce((SELECT length(manifest) FROM knowledge_delivered WHERE destination = ? AND folder = due.folder), 0)
       AS size
     FROM knowledge_due AS due WHERE pipeline = ? AND folder > ? ORDER BY folder LIMIT ${FOLDERS_PER_PAGE}`,
    destination,
    pipeline,
    after,
  );
}

/** The next folders that the destination holds something of, each with the size of its manifest. */
export function listDelivered(
  sql: Sql,
  destination: string,
  after: string,
): Promise<{ folder: string; size: number }[]> {
  return sql.all(
    `SELECT folder, length(manifest) AS size FROM knowledge_delivered WHERE destination = ? AND folder > ?
     ORDER BY folder LIMIT ${FOLDERS_PER_PAGE}`,
    destination,
    after,
  );
}

export async function readDelivered(
  sql: Sql,
  destination: string,
  folders: readonly string[],
): Promise<Map<string, Manifest>> {
  const rows = await sql.all<{ folder: string; manifest: string }>(
    'SELECT folder, manifest FROM knowledge_delivered WHERE destination = ? AND folder IN (?*)',
    destination,
    folders,
  );
  return new Map(rows.map(({ folder, manifest }) => [folder, JSON.parse(manifest)]));
}

/** Keeps the counts of the places in step. */
export async function saveDelivered(
  sql: Sql,
  destination: string,
  changes: readonly { folder: string; from: Manifest; to: Manifest }[],
): Promise<void> {
  const gains = new Map<string, number>();
  const count = (manifest: Manifest, sign: number): void => {
    for (const [place, , digest] of manifest) if (digest) gains.set(place, (gains.get(place) ?? 0) + sign);
  };
  for (const { from, to } of changes) {
    count(from, -1);
    count(to, 1);
  }
  await sql.runEach(
    'UPDATE knowledge_places SET confirmed = confirmed + ? WHERE destination = ? AND place = ?',
    [...gains].map(([place, gain]) => [gain, destination, place]),
  );
  await sql.run(
    'DELETE FROM knowledge_delivered WHERE destination = ? AND folder IN (?*)',
    destination,
    changes.flatMap(({ folder, to }) => (to.length === 0 ? [folder] : [])),
  );
  await sql.runEach(
    `INSERT INTO knowledge_delivered (destination, folder, manifest) VALUES (?, ?, ?)
     ON CONFLICT (destination, folder) DO UPDATE SET manifest = excluded.manifest`,
    changes.flatMap(({ folder, to }) => (to.length > 0 ? [[destination, folder, JSON.stringify(to)]] : [])),
  );
}

export async function readDestination(sql: Sql, pipeline: string): Promise<string | undefined> {
  const statement = 'SELECT destination FROM knowledge_pipelines WHERE pipeline = ?';
  return (await sql.all<{ destination: string }>(statement, pipeline))[0]?.destination;
}

/** Has the pipelines that stay remove what this one delivered. */
export async function leaveDestination(sql: Sql, pipeline: string, destination: string): Promise<void> {
  await sql.run('DELETE FROM knowledge_pipelines WHERE pipeline = ?', pipeline);
  await sql.run('DELETE FROM knowledge_due WHERE pipeline = ?', pipeline);
  await sql.run(
    `INSERT INTO knowledge_due (pipeline, folder)
     SELECT pipeline, folder FROM knowledge_pipelines JOIN knowledge_delivered USING (destination)
     WHERE destination = ? ON CONFLICT DO NOTHING`,
    destination,
  );
}

/** Makes due all that the pipeline projects, and whatever an earlier stay may have left. */
export async function enterDestination(sql: Sql, pipeline: string, destination: string): Promise<void> {
  await sql.run("INSERT INTO knowledge_pipelines VALUES (?, ?, '[]')", pipeline, destination);
  await sql.run(
    `INSERT INTO knowledge_due (pipeline, folder)
     SELECT pipeline, folder FROM knowledge_documents WHERE pipeline = ?
     UNION ALL SELECT ?, folder FROM knowledge_delivered WHERE destination = ? ON CONFLICT DO NOTHING`,
    pipeline,
    pipeline,
    destination,
  );
}

/** Records the places that the pipeline's skillset names. */
export async function namePlaces(sql: Sql, pipeline: string, places: readonly string[]): Promise<void> {
  await sql.run('UPDATE knowledge_pipelines SET places = ? WHERE pipeline = ?', JSON.stringify(places), pipeline);
}

/** Those that any pipeline at the destination names. */
export async function readNamedPlaces(sql: Sql, destination: string): Promise<string[]> {
  const statement = 'SELECT places FROM knowledge_pipelines WHERE destination = ?';
  return (await sql.all<{ places: string }>(statement, destination)).flatMap(({ places }) => JSON.parse(places));
}

export function readPlaces(sql: Sql, destination: string): Promise<PlaceRow[]> {
  return sql.all(
    'SELECT place, is_ours AS "isOurs", confirmed FROM knowledge_places WHERE destination = ?',
    destination,
  );
}

export async function addPlace(sql: Sql, destination: string, place: string, isOurs: boolean): Promise<void> {
  await sql.run(
    'INSERT INTO knowledge_places (destination, place, is_ours, confirmed) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING',
    destination,
    place,
    Number(isOurs),
  );
}

export async function dropPlace(sql: Sql, destination: string, place: string): Promise<void> {
  await sql.run('DELETE FROM knowledge_places WHERE destination = ? AND place = ?', destination, place);
}
