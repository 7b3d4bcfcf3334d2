import { Cracker } from '../crack/cracker.js';
import { OcrReader } from '../crack/ocr/reader.js';
import { GristmillError } from '../definitions/errors.js';
import type { Embedder, ModelRecord } from '../definitions/model.js';
import { openEmbedder } from '../models/embedder.js';
import type { ModelSettings } from '../models/settings.js';
import type { SkillServices } from '../skills/services.js';

/** The parsers and models of one job. Each starts its processes on first use. */
export class Toolkit implements SkillServices {
  readonly cracker: Cracker;
  readonly ocr: OcrReader;
  private readonly embedders = new Map<string, Embedder>();

  constructor(
    readonly models: ModelSettings,
    parserTimeoutMs: number | undefined,
  ) {
    this.cracker = new Cracker({ timeoutMs: parserTimeoutMs });
    this.ocr = new OcrReader(models);
  }

  /** Lets skills name the model by its reference. */
  provide(model: ModelRecord): void {
    this.embedders.set(model.reference, openEmbedder(model, this.models));
  }

  embedder(reference: string): Embedder {
    const embedder = this.embedders.get(reference);
    if (!embedder) throw new GristmillError('invalid', `The model ${reference} was not resolved for this job`);
    return embedder;
  }

  /** Rejects the calls under way. */
  async close(): Promise<void> {
    await Promise.all([this.cracker, this.ocr, ...this.embedders.values()].map((tool) => tool.close()));
  }
}
