import type { Cracker } from '../crack/cracker.js';
import type { OcrReader } from '../crack/ocr/reader.js';
import type { Embedder } from '../definitions/model.js';
import type { ModelChoices, SkillType } from '../definitions/skill.js';
import type { ModelSettings } from '../models/settings.js';
import type { AzureCredential } from '../sources/registry.js';

/** What skills get from the job that runs them. The job closes all of it. */
export interface SkillServices extends ModelChoices {
  readonly cracker: Cracker;
  readonly ocr: OcrReader;
  readonly models: ModelSettings;
  /** Aborts when the job stops. */
  readonly signal: AbortSignal;
  /** The folder that relative paths in definitions start from. */
  readonly baseFolder: string;
  /** For connections that name an identity. */
  readonly azureCredential?: AzureCredential;
  /** Pins a hub id, a folder or a URL. That takes a download, unless the index or the models folder has the model. */
  embedder(reference: string): Promise<Embedder>;
}

export type Skill<Parameters = unknown> = SkillType<SkillServices, Parameters>;

/** Skills by `@odata.type`, each loaded when a definition names it. */
export type SkillRegistry = Record<string, () => Promise<Skill>>;
