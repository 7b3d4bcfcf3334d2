import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { integer } from '../../definitions/schemas/values.js';
import { ANY_NAME, type BatchRunner, optional, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import type { SkillDefinition } from '../../definitions/skillset.js';
import { ProcessPool } from '../../processes/pool.js';
import { timeoutUpTo } from '../remote/parameters.js';
import type { Skill } from '../services.js';
import { type Bundle, bundleOf } from './bundle.js';
import type { ModuleReply, ModuleRequest, ModuleSettings } from './protocol.js';

const MOST_PROCESSES = 16;
const USUAL_PROCESSES = 4;
const MEMORY_LIMIT_BYTES = 4 * 2 ** 30;

const parametersSchema = z.strictObject({
  file: z.string().regex(/\.([cm]?[jt]s|[jt]sx)$/, 'must name a JavaScript or TypeScript file'),
  export: z.string().optional(),
  parameters: z.record(z.string(), z.unknown()).default({}),
  timeout: timeoutUpTo(3600).prefault('PT30S'),
  degreeOfParallelism: integer(1, MOST_PROCESSES).optional(),
});

type Parameters = z.output<typeof parametersSchema>;

export const moduleSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: { [ANY_NAME]: optional('any') },
  outputs: { [ANY_NAME]: 'any' },
  readParameters: (given) => parametersSchema.parse(given),
  async verify({ file }, _definition, { baseFolder }) {
    await bundleOf(file, baseFolder);
  },
  async create(parameters, { baseFolder, signal }, definition) {
    return new ModuleRunner(await bundleOf(parameters.file, baseFolder), parameters, definition, signal);
  },
};

class ModuleRunner implements BatchRunner {
  readonly identity: unknown;
  // The file declares both, and is not run before the first record. The batcher reads them anew for each call.
  batchSize = 1;
  parallelism = 1;
  private readonly settings: ModuleSettings;
  private readonly pool: ProcessPool<ModuleRequest, ModuleReply>;
  private folder?: Promise<string>;
  private starting?: Promise<string>;

  constructor(
    private readonly bundle: Bundle,
    private readonly options: Parameters,
    definition: SkillDefinition,
    private readonly signal: AbortSignal,
  ) {
    const { file, export: name, parameters, timeout } = options;
    const [inputs, outputs] = [definition.inputs, definition.outputs].map((all) => all.map((one) => one.name).sort());
    this.settings = { file, export: name, parameters, inputs, outputs };
    this.identity = [bundle.identity, this.settings];
    this.pool = new ProcessPool({
      entry: '#dist/skills/local/child.js',
      role: file,
      size: MOST_PROCESSES,
      timeoutMs: timeout,
      idleMs: 60_000,
      memoryLimitBytes: MEMORY_LIMIT_BYTES,
      execArgv: ['--enable-source-maps'],
      env: { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS },
      onOutput: (data) => process.stderr.write(data),
    });
  }

  async run(records: SkillValues[]): Promise<SkillResult[]> {
    this.starting ??= this.start();
    return (await this.ask(await this.starting, records)).results;
  }

  async close(): Promise<void> {
    await this.pool.close();
    if (this.folder) await rm(await this.folder, { recursive: true, force: true });
  }

  /** A file that cannot be loaded fails every record, and is tried once. */
  private async start(): Promise<string> {
    this.folder = mkdtemp(join(tmpdir(), 'gristmill-skill-'));
    const path = join(await this.folder, `skill${this.bundle.extension}`);
    await writeFile(path, this.bundle.code);
    const { batchSize, parallelism = Math.min(availableParallelism(), USUAL_PROCESSES) } = await this.ask(path, []);
    this.batchSize = batchSize;
    this.parallelism = this.options.degreeOfParallelism ?? Math.min(parallelism, MOST_PROCESSES);
    return path;
  }

  private ask(bundle: string, records: SkillValues[]): Promise<ModuleReply> {
    this.signal.throwIfAborted();
    return this.pool.run({ bundle, settings: this.settings, records });
  }
}
