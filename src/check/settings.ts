import type { SourceSettings } from '../sources/registry.js';
import type { SkillSurroundings } from './skillset.js';

export interface CheckSettings extends Omit<SkillSurroundings, 'baseFolder'>, Pick<SourceSettings, 'mounts'> {
  /** The values of `{{name}}`. */
  variables: Readonly<Record<string, string | undefined>>;
  /** False where no source will be opened, so that its credentials need not be filled in. */
  opensSources: boolean;
}
