import { Cracker } from '../crack/cracker.js';
import { OcrReader } from '../crack/ocr/reader.js';
import type { Embedder, ModelRecord } from '../definitions/model.js';
import type { SkillRunner } from '../definitions/skill.js';
import type { PlanSettings } from '../enrich/planner.js';
import { openEmbedder } from '../models/embedder.js';
import { resolveModel } from '../models/resolve.js';
import type { ModelSettings } from '../models/settings.js';
import { SKILLS } from '../skills/registry.js';
import type { SkillRegistry, SkillServices } from '../skills/services.js';

export interface ToolkitSettings {
  models: ModelSettings;
  signal?: AbortSignal;
  parseTimeoutSeconds?: number;
  baseFolder?: string;
  modelFor?: SkillServices['modelFor'];
  azureCredential?: SkillServices['azureCredential'];
  /** Beside the built-in ones. */
  skills?: SkillRegistry;
}

/** The parsers, models and skills of one job. Each starts its processes on first use. */
export class Toolkit implements SkillServices {
  readonly cracker: Cracker;
  readonly ocr: OcrReader;
  readonly models: ModelSettings;
  readonly baseFolder: string;
  readonly modelFor: SkillServices['modelFor'];
  readonly azureCredential: SkillServices['azureCredential'];
  /** Aborts with the caller's signal, or on `stop`. */
  readonly signal: AbortSignal;
  /** Models that the indexes have, which need no download to be named again. */
  recorded: readonly ModelRecord[] = [];
  private readonly stopper = new AbortController();
  private readonly embedders = new Map<string, Embedder>();
  private readonly runners: SkillRunner[] = [];

  private constructor(private readonly settings: ToolkitSettings) {
    const { models, parseTimeoutSeconds: timeout, baseFolder = process.cwd(), modelFor = () => undefined } = settings;
    this.cracker = new Cracker({ timeoutMs: timeout && timeout * 1000 });
    this.ocr = new OcrReader(models);
    this.azureCredential = settings.azureCredential;
    [this.models, this.baseFolder, this.modelFor, this.signal] = [models, baseFolder, modelFor, this.stopper.signal];
  }

  static async use<Result>(settings: ToolkitSettings, work: (toolkit: Toolkit) => Promise<Result>): Promise<Result> {
    const { signal } = settings;
    signal?.throwIfAborted();
    const toolkit = new Toolkit(settings);
    const stop = (): void => toolkit.stop(signal?.reason);
    signal?.addEventListener('abort', stop);
    try {
      return await work(toolkit);
    } finally {
      signal?.removeEventListener('abort', stop);
      await toolkit.close();
    }
  }

  /** Rejects the calls under way. */
  readonly stop = (reason: unknown): void => {
    this.stopper.abort(reason);
    void this.close();
  };

  planSettings(resets?: Record<string, number>): PlanSettings<SkillServices> {
    const types = { ...SKILLS, ...this.settings.skills };
    return { types, services: this, resets, onRunner: (runner) => void this.runners.push(runner) };
  }

  async embedder(reference: string): Promise<Embedder> {
    const known = this.embedders.get(reference);
    if (known) return known;
    const recorded = this.recorded.find((model) => model.reference === reference) ?? this.recorded.at(-1);
    const model = await resolveModel(reference, this.models, recorded, this.signal);
    const embedder = this.embedders.get(model.reference) ?? openEmbedder(model, this.models);
    this.embedders.set(reference, embedder).set(model.reference, embedder);
    return embedder;
  }

  private async close(): Promise<void> {
    const tools = [this.cracker, this.ocr, ...new Set(this.embedders.values()), ...this.runners];
    await Promise.all(tools.map((tool) => tool.close?.()));
  }
}
