// The pipeline model, in the vocabulary and JSON of Azure AI Search's skillsets. No property is null.

/** A value read from the enrichment tree: a path or an `=` expression, or an object shaped from further inputs. */
export type Shaping = { source: string } | { sourceContext: string; inputs: InputDefinition[] };
export type InputDefinition = { name: string } & Shaping;

export interface SkillDefinition {
  '@odata.type': string;
  /** Default: `#1`, `#2` and so on, by position. */
  name: string;
  description?: string;
  /** The skill runs once for each node that this matches. Default `/document`. */
  context?: string;
  inputs: InputDefinition[];
  outputs: { name: string; targetName?: string }[];
  [parameter: string]: unknown;
}

/** Writes one entry for each node that `sourceContext` matches. Its key is generated, unless a mapping fills it. */
export interface ProjectionSelector {
  targetIndexName: string;
  sourceContext: string;
  parentKeyFieldName: string;
  mappings: InputDefinition[];
}

export interface IndexProjections {
  selectors: ProjectionSelector[];
  parameters?: { projectionMode?: 'skipIndexingParentDocuments' | 'includeIndexingParentDocuments' };
}

interface KeyNames {
  generatedKeyName?: string;
  referenceKeyName?: string;
}

export type TableProjection = { tableName: string } & KeyNames & Shaping;
export type BlobProjection = { storageContainer: string } & KeyNames & Shaping;

export interface KnowledgeStoreDefinition {
  storageConnectionString?: string;
  /** A user-assigned identity's resource id. */
  identity?: { userAssignedIdentity?: string };
  parameters?: { synthesizeGeneratedKeyName?: boolean };
  projections: { tables: TableProjection[]; objects: BlobProjection[]; files: BlobProjection[] }[];
}

export interface SkillsetDefinition {
  name: string;
  skills: SkillDefinition[];
  indexProjections?: IndexProjections;
  knowledgeStore?: KnowledgeStoreDefinition;
}

export function parametersOf(skill: SkillDefinition): Record<string, unknown> {
  const { '@odata.type': _type, name, description, context, inputs, outputs, ...parameters } = skill;
  return parameters;
}
