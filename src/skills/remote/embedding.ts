import { z } from 'zod';
import { digestOf } from '../../definitions/digest.js';
import { GristmillError } from '../../definitions/errors.js';
import { once } from '../../definitions/once.js';
import { integer, optionalText } from '../../definitions/schemas/values.js';
import { type BatchRunner, type ModelChoices, required, type SkillResult } from '../../definitions/skill.js';
import type { SkillDefinition } from '../../definitions/skillset.js';
import { requestEmbeddings } from '../../models/endpoint.js';
import { CallError, type JsonEndpoint } from '../../models/json-call.js';
import { parseReference } from '../../models/reference.js';
import { embeddingRunner } from '../embed.js';
import type { Skill, SkillServices } from '../services.js';
import { authIdentity, endpointUrl, headerValue } from './parameters.js';
import { failureOf } from './results.js';
import { isAzure, signInToModel } from './sign-in.js';
import { requireUnlessReplaced, standInFor } from './stand-in.js';

const API_VERSION = '2024-10-21';
const MOST_TOKENS = 8000;
const TIMEOUT_MS = 60_000;
/** What a server answers when it is one of the texts that it refuses. */
const REFUSALS = [400, 413, 422];
export const DIMENSIONS = new Map([
  ['text-embedding-ada-002', { least: 1536, most: 1536 }],
  ['text-embedding-3-small', { least: 1, most: 1536 }],
  ['text-embedding-3-large', { least: 1, most: 3072 }],
]);

const parametersSchema = z
  .strictObject({
    resourceUri: endpointUrl.optional(),
    deploymentId: optionalText,
    modelName: optionalText,
    dimensions: integer(1).optional(),
    apiKey: headerValue.optional(),
    authIdentity,
  })
  .superRefine(({ modelName = '', dimensions }, context) => {
    const { least, most } = DIMENSIONS.get(modelName) ?? { least: 1, most: Number.POSITIVE_INFINITY };
    if (dimensions === undefined || (dimensions >= least && dimensions <= most)) return;
    const message = `${modelName} gives ${least === most ? 'exactly' : 'at most'} ${most} dimensions, not ${dimensions}`;
    context.addIssue({ code: 'custom', path: ['dimensions'], message });
  });

type Parameters = z.output<typeof parametersSchema>;

function standInOf(definition: SkillDefinition, choices: ModelChoices): string | undefined {
  return standInFor([definition.deploymentId, definition.modelName, definition.name, 'embedding'], choices);
}

function verify(parameters: Parameters, definition: SkillDefinition, choices: ModelChoices): void {
  if (standInOf(definition, choices)) return;
  requireUnlessReplaced(parameters, ['resourceUri', 'deploymentId', 'modelName'], 'embedding=TARGET');
}

export const azureEmbeddingSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: { text: required('string') },
  outputs: { embedding: 'vector' },
  readParameters: (given) => parametersSchema.parse(given),
  unread: (definition, choices) =>
    standInOf(definition, choices) ? ['resourceUri', 'apiKey', 'authIdentity', 'deploymentId', 'modelName'] : [],
  verify,
  advise({ modelName }, definition, choices) {
    if (!modelName || DIMENSIONS.has(modelName) || standInOf(definition, choices)) return [];
    return [`Azure would refuse the "modelName" ${modelName}. It takes ${[...DIMENSIONS.keys()].join(', ')}`];
  },
  async create(parameters, services, definition) {
    verify(parameters, definition, services);
    const target = standInOf(definition, services);
    const runner = target
      ? await standInRunner(target, parameters, services)
      : deploymentRunner(parameters as Deployment, services);
    return { ...runner, run: (records) => skipEmpty(records as { text: string }[], runner) };
  },
};

async function skipEmpty(records: readonly { text: string }[], runner: BatchRunner): Promise<SkillResult[]> {
  const filled = records.filter(({ text }) => text.trim() !== '');
  const results = filled.length > 0 ? await runner.run(filled) : [];
  let next = 0;
  return records.map((record) =>
    record === filled[next]
      ? results[next++]
      : { outputs: {}, warnings: ['its text is empty, so it has no embedding'] },
  );
}

async function standInRunner(target: string, parameters: Parameters, services: SkillServices): Promise<BatchRunner> {
  const embedder = await services.embedder(target);
  const { reference, dimensions } = embedder.model;
  if (parameters.dimensions && dimensions > parameters.dimensions) {
    throw new GristmillError(
      'invalid',
      `${reference} gives ${dimensions} dimensions, more than the ${parameters.dimensions} of "dimensions". ` +
        "Raise that and the index field's, or choose a smaller model",
    );
  }
  const replaced = parameters.modelName ?? parameters.deploymentId ?? 'the Azure OpenAI model';
  return {
    ...embeddingRunner(embedder),
    outside: parseReference(reference).kind === 'endpoint' ? 'model' : undefined,
    notices: [
      `${reference} stands in for ${replaced}, with ${dimensions} dimensions. A longer field is padded with zeros`,
    ],
  };
}

type Deployment = Parameters & Required<Pick<Parameters, 'resourceUri' | 'deploymentId' | 'modelName'>>;

function deploymentRunner(parameters: Deployment, services: SkillServices): BatchRunner {
  const { resourceUri, deploymentId, modelName } = parameters;
  const range = DIMENSIONS.get(modelName);
  const dimensions = parameters.dimensions ?? range?.most;
  const url = new URL(resourceUri);
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/openai/deployments/${encodeURIComponent(deploymentId)}/embeddings`;
  if (!url.searchParams.has('api-version')) url.searchParams.set('api-version', API_VERSION);
  const endpoint: JsonEndpoint = { url, timeoutMs: TIMEOUT_MS, ...signInToModel(url, parameters, services) };
  // A model of one size refuses to be told it.
  const request = { dimensions: range && range.least === range.most ? undefined : dimensions };
  // Only in Azure does a model's name vouch for its vectors.
  const space = digestOf([modelName, dimensions, range && isAzure(url) ? 'azure' : url.origin + url.pathname]);

  function resultOf(embedding: Float32Array): SkillResult {
    if (!dimensions || embedding.length === dimensions) return { outputs: { embedding } };
    const error = `the deployment ${deploymentId} gave ${embedding.length} dimensions instead of ${dimensions}`;
    return { outputs: {}, error: `${error}. Check "modelName" and "dimensions"` };
  }

  async function embed(input: string[]): Promise<SkillResult[]> {
    try {
      return (await requestEmbeddings(endpoint, { ...request, input }, services.signal)).map(resultOf);
    } catch (error) {
      const failure = failureOf(error, services.signal);
      const isRefused = error instanceof CallError && REFUSALS.includes(error.status ?? 0);
      if (!isRefused || input.length === 1) return input.map(() => failure);
      const half = input.length >> 1;
      return [...(await embed(input.slice(0, half))), ...(await embed(input.slice(half)))];
    }
  }

  return {
    identity: space,
    vectors: { space },
    outside: 'model',
    batchSize: 16,
    parallelism: 4,
    async run(records) {
      const texts = records.map(({ text }) => text as string);
      const fits = await Promise.all(texts.map(fitsModel));
      const input = texts.filter((_text, at) => fits[at]);
      const results = input.length > 0 ? await embed(input) : [];
      const error = `its text is longer than the model's ${MOST_TOKENS} tokens. Put a Split skill before this one`;
      return fits.map((isSent) => (isSent ? (results.shift() as SkillResult) : { outputs: {}, error }));
    },
  };
}

const ruler = once(async () => (await import('../utility/token-ruler.js')).tokenRuler('cl100k_base', []));

async function fitsModel(text: string): Promise<boolean> {
  if (Buffer.byteLength(text) <= MOST_TOKENS) return true;
  return (await ruler()).lengthOf(text, 0, text.length) <= MOST_TOKENS;
}
