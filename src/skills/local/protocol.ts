import type { SkillResult, SkillValues } from '../../definitions/skill.js';

export interface ModuleSettings {
  /** As the definition gives it. */
  file: string;
  export?: string;
  parameters: SkillValues;
  inputs: string[];
  outputs: string[];
}

export interface ModuleRequest {
  /** The path of the code to run. */
  bundle: string;
  settings: ModuleSettings;
  /** None, to learn what the file declares. */
  records: SkillValues[];
}

export interface ModuleReply {
  results: SkillResult[];
  batchSize: number;
  parallelism?: number;
}
