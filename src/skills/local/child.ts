// Runs a module skill's file. A child serves one skill, so it loads the file once.
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ZodError } from 'zod';
import { messageOf } from '../../definitions/errors.js';
import { describeShape, fitsShape } from '../../definitions/shape.js';
import { ANY_NAME, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import { isRecord } from '../../enrich/tree.js';
import { serveTasks } from '../../processes/serve.js';
import type { CustomSkill } from '../remote/define-skill.js';
import { type CallSettings, callSkill, capacityOf, checkSkill, parametersFor } from './custom-skill.js';
import type { ModuleReply, ModuleRequest, ModuleSettings } from './protocol.js';

const OWN_CODE = new URL('../../', import.meta.url);
const FRAME = /^\s+at (?:.*? \()?((?:file:|\/|[A-Z]:\\).*):(\d+):\d+\)?$/gm;

let loading: Promise<{ skill: CustomSkill; call: CallSettings }> | undefined;

serveTasks<ModuleRequest, ModuleReply>(async ({ bundle, settings, records }) => {
  loading ??= load(bundle, settings).catch((error: unknown) => {
    throw new Error(`${settings.file} cannot be used: ${describe(error)}`);
  });
  const { skill, call } = await loading;
  const refusals = records.map((record) => vet(record, skill));
  const fit = records.filter((_record, at) => !refusals[at]);
  const results = fit.length > 0 ? await callSkill(skill, fit, call) : [];
  return {
    results: refusals.map((refusal) => refusal ?? (results.shift() as SkillResult)),
    batchSize: capacityOf(skill).batchSize,
    parallelism: skill.parallelism,
  };
});

async function load(bundle: string, settings: ModuleSettings): Promise<{ skill: CustomSkill; call: CallSettings }> {
  const exported = exportOf(await import(pathToFileURL(bundle).href), settings.export);
  const any = { [ANY_NAME]: 'any' } as const;
  const skill = (
    typeof exported === 'function'
      ? {
          type: settings.file,
          inputs: {},
          optionalInputs: any,
          outputs: any,
          parameters: { parse: Object },
          run: exported,
        }
      : exported
  ) as CustomSkill;
  checkSkill(skill);
  checkNames('input', settings.inputs, { ...skill.inputs, ...skill.optionalInputs });
  checkNames('output', settings.outputs, skill.outputs);
  const parameters = parametersFor(skill, settings.parameters);
  return { skill, call: { parameters, outputs: settings.outputs, signal: new AbortController().signal, describe } };
}

function isSkill(value: unknown): boolean {
  return typeof value === 'function' || (isRecord(value) && 'outputs' in value);
}

/** The one named, or else the default, or else the only one. */
function exportOf(namespace: SkillValues, name: string | undefined): unknown {
  // What CommonJS exports is its default export's members.
  const members = isSkill(namespace.default) && !name ? {} : Object(namespace.default);
  const exports: SkillValues = { ...namespace, ...members };
  const usable = Object.keys(exports).filter((key) => isSkill(exports[key]));
  const chosen = name ?? (usable.length === 1 ? usable[0] : 'default');
  if (usable.includes(chosen)) return exports[chosen];
  if (usable.length === 0) throw new Error('it exports neither a function nor a skill from defineSkill');
  throw new Error(`set "export" to one of its exports: ${usable.join(', ')}`);
}

function checkNames(kind: string, used: readonly string[], declared: object): void {
  const unknown = ANY_NAME in declared ? undefined : used.find((name) => !Object.hasOwn(declared, name));
  if (unknown) throw new Error(`it has no ${kind} "${unknown}", only ${Object.keys(declared).join(', ')}`);
}

/** The executor's check of inputs, which only this process has the shapes for. Undefined if the record can run. */
function vet(record: SkillValues, { inputs, optionalInputs }: CustomSkill): SkillResult | undefined {
  for (const [name, shape] of Object.entries({ ...optionalInputs, ...inputs })) {
    const isMissing = record[name] === undefined;
    if (name === ANY_NAME || (isMissing ? !(name in inputs) : fitsShape(record[name], shape))) continue;
    const problem = isMissing ? 'missing' : `not ${describeShape(shape)}`;
    return { outputs: {}, warnings: [`not run, as its input "${name}" is ${problem}`] };
  }
  return undefined;
}

/** The message, and the innermost place in the user's own files. */
function describe(error: unknown): string {
  if (error instanceof ZodError)
    return error.issues.map(({ path, message }) => `"${path.join('.')}": ${message}`).join('; ');
  const frames = [...(error instanceof Error ? (error.stack ?? '') : '').matchAll(FRAME)];
  const frame = frames.find(([, file]) => !file.includes('node_modules') && !file.startsWith(OWN_CODE.href));
  return frame ? `${messageOf(error)} (${basename(frame[1])}:${frame[2]})` : messageOf(error);
}
