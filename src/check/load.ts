import type { Finding, PipelineDefinition } from '../definitions/pipeline.js';
import type { ModelChoices } from '../definitions/skill.js';
import type { SkillRegistry } from '../skills/services.js';
import type { SourceSettings } from '../sources/registry.js';

export interface CheckSettings extends ModelChoices, Pick<SourceSettings, 'mounts'> {
  /** Every skill type that definitions may use. */
  skills: SkillRegistry;
  /** The values of `{{name}}`. */
  variables: Readonly<Record<string, string | undefined>>;
  /** False where no source will be opened, so that its credentials need not be filled in. */
  opensSources: boolean;
}

export interface Loaded {
  /** One for each indexer, by file name. Empty if any finding is an error. */
  pipelines: PipelineDefinition[];
  findings: Finding[];
}

/** Reads and checks the definitions in an absolute folder. It contacts nothing, and runs no user's code. */
export async function loadDefinitions(_folder: string, _settings: CheckSettings): Promise<Loaded> {
  throw new Error('not written');
}
