import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export interface ModelSettings {
  /** Where models are kept, ready to run. Any number of indexes and processes may share it. */
  modelsFolder: string;
  /** `totalBytes` is 0 if the hub does not say. */
  onDownload?: (progress: { file: string; receivedBytes: number; totalBytes: number }) => void;
  onNotice?: (message: string) => void;
}

export function defaultModelsFolder(): string {
  const { GRISTMILL_MODELS, XDG_CACHE_HOME } = process.env;
  return resolve(GRISTMILL_MODELS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'gristmill', 'models'));
}
