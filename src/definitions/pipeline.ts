import type { DataSourceDefinition } from './data-source.js';
import type { IndexDefinition } from './index-definition.js';
import type { IndexerDefinition } from './indexer.js';
import type { SkillsetDefinition } from './skillset.js';

/** An indexer with all that it names. */
export interface PipelineDefinition {
  indexer: IndexerDefinition;
  dataSource: DataSourceDefinition;
  skillset?: SkillsetDefinition;
  /** The indexer's target first, then any others that index projections write to. */
  indexes: IndexDefinition[];
}

export interface Finding {
  severity: 'error' | 'warning';
  file: string;
  /** Both count from 1. */
  line: number;
  column: number;
  /** Within the definition, such as `skills[2].inputs[0].source`. */
  path: string;
  message: string;
}

export function placeOf({ file, line, column }: Finding): string {
  return `${file}:${line}:${column}`;
}
