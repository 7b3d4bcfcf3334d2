export const KINDS = ['datasource', 'skillset', 'index', 'indexer'] as const;
export type Kind = (typeof KINDS)[number];

const FILE_NAME = /^(data[-_]?source|skillset|indexer|index)([-_. (\d].*)?\.jsonc?$/i;

/** The kind of definition that a file of this name holds: `index.json`, `Indexer-2.json`, `datasource.blobs.json`. */
export function kindOfFile(name: string): Kind | undefined {
  return FILE_NAME.exec(name)?.[1].toLowerCase().replace(/[-_]/, '') as Kind | undefined;
}

/** Whether the name has nothing after its kind. */
export function isPlainFile(name: string): boolean {
  return FILE_NAME.exec(name)?.[2] === undefined;
}
