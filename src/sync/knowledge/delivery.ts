import type { PipelineDefinition } from '../../definitions/pipeline.js';
import type { SourceSettings } from '../../sources/registry.js';
import type { Job } from '../job.js';

export interface DeliverySettings extends SourceSettings {
  dataFolder: string;
  /** `--knowledge-store`: write here, whatever the definition names. */
  knowledgeFolder?: string;
}

/** Names where the projections go, without a secret or I/O. When it changes, documents are projected again. */
export function destinationOf(_definition: PipelineDefinition, _settings: DeliverySettings): string | undefined {
  return undefined;
}

/** Called after every run of an indexer, a failed one too: brings the knowledge store in step with the commits. */
export async function deliver(_job: Job, _definition: PipelineDefinition, _settings: DeliverySettings): Promise<void> {}
