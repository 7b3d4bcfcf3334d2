/** Writes the default pipeline as definitions to edit, and returns the files' paths. It overwrites nothing. */
export async function writeDefaultDefinitions(_folder: string, _options: InitOptions): Promise<string[]> {
  throw new Error('not written');
}

export interface InitOptions {
  /** The folder of documents. Default: `docs` in the working folder. */
  source?: string;
  /** Default: the name of the definitions' folder. */
  index?: string;
  /** False leaves the embedding skill out. */
  embed?: boolean;
}
