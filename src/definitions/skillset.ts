// The pipeline model, in the vocabulary and JSON of Azure AI Search's skillsets.

/** A value read from the enrichment tree: a path, or an object shaped from further inputs. */
export type InputDefinition =
  { name: string; source: string } | { name: string; sourceContext: string; inputs: InputDefinition[] };

export interface SkillDefinition {
  '@odata.type': string;
  name: string;
  /** The skill runs once for each node that this matches. Default `/document`. */
  context?: string;
  inputs: InputDefinition[];
  outputs: { name: string; targetName?: string }[];
  [parameter: string]: unknown;
}

/** Writes one entry for each node that `sourceContext` matches. One of the mappings fills the key field. */
export interface ProjectionSelector {
  sourceContext: string;
  parentKeyFieldName: string;
  mappings: InputDefinition[];
}

export interface SkillsetDefinition {
  skills: SkillDefinition[];
  indexProjections: { selectors: ProjectionSelector[] };
}
