import { z } from 'zod';
import { GristmillError } from '../definitions/errors.js';
import type { ModelRecord, TokenBudget } from '../definitions/model.js';
import { estimatedBudget } from '../definitions/tokens.js';
import { digestOf } from './digest.js';
import type { LoadedEmbedder } from './embedder.js';
import { usageOfFamily } from './families.js';
import { callJson, type JsonEndpoint } from './json-call.js';
import type { EndpointReference } from './reference.js';
import { embedWindows, slicesOf, type TextWindow } from './vectors.js';

const TEXTS_PER_REQUEST = 32;
const KEY_VARIABLE = 'GRISTMILL_EMBEDDING_API_KEY';
const TIMEOUT_MS = 120_000;
/** The protocol does not tell a model's window. Nearly every model takes this much. */
const ASSUMED_WINDOW = 512;
/** Token counts are estimates here, and some servers cut off what does not fit without a word. */
const USABLE_SHARE = 0.8;

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

export async function probeEndpoint(endpoint: EndpointReference, signal: AbortSignal): Promise<ModelRecord> {
  const [{ length: dimensions }] = await requestVectors(endpoint, ['a first text'], signal);
  const { window = ASSUMED_WINDOW, queryPrefix = '', documentPrefix = '' } = usageOfFamily(endpoint.model);
  const details = { window, queryPrefix, documentPrefix };
  return { reference: endpoint.text, identity: digestOf([endpoint.text, dimensions, details]), dimensions, details };
}

/** Requests end when `signal` aborts. */
export function openEndpoint(endpoint: EndpointReference, model: ModelRecord, signal: AbortSignal): LoadedEmbedder {
  const budget = estimatedBudget(Math.floor(Number(model.details.window) * USABLE_SHARE));

  async function requestAll(inputs: string[]): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (const batch of slicesOf(inputs, TEXTS_PER_REQUEST))
      vectors.push(...(await requestVectors(endpoint, batch, signal)));
    const misfit = vectors.find(({ length }) => length !== model.dimensions);
    if (misfit) {
      throw new GristmillError(
        'unavailable',
        `${endpoint.text} now gives ${misfit.length} dimensions, and the index was built with ${model.dimensions}. ` +
          'Serve the same model again, or ingest with --embedding and the name of the new one.',
      );
    }
    return vectors;
  }

  return {
    budget: async () => budget,
    embed(texts, role) {
      const prefix = String(role === 'query' ? model.details.queryPrefix : model.details.documentPrefix);
      // OpenAI refuses an empty string.
      const withPrefix = (inputs: string[]) => requestAll(inputs.map((input) => prefix + input || ' '));
      return embedWindows(
        texts.map((text) => windowsOf(text, budget)),
        withPrefix,
      );
    },
    close: async () => {},
  };
}

/** Halves a text, at a space if one is near, until the parts fit. */
function windowsOf(text: string, budget: TokenBudget): TextWindow<string>[] {
  const weight = budget.countTokens(text);
  if (weight <= budget.maxTokens) return [{ input: text, weight }];
  const middle = text.length >> 1;
  const space = text.lastIndexOf(' ', middle);
  const splitsCharacter = (text.codePointAt(middle - 1) ?? 0) > 0xffff;
  const cut = space > middle / 2 ? space : middle + Number(splitsCharacter);
  return [text.slice(0, cut), text.slice(cut)].flatMap((half) => windowsOf(half, budget));
}

async function requestVectors(
  { url, text: name, model }: EndpointReference,
  input: string[],
  signal: AbortSignal,
): Promise<Float32Array[]> {
  const endpoint = { url, name, timeoutMs: TIMEOUT_MS, ...keyFromEnvironment(url, KEY_VARIABLE) };
  return requestEmbeddings(endpoint, { model, input }, signal);
}

/** One call in OpenAI's embeddings protocol, which Azure's shares. */
export async function requestEmbeddings(
  endpoint: JsonEndpoint,
  request: { input: string[]; model?: string; dimensions?: number },
  signal: AbortSignal,
): Promise<Float32Array[]> {
  const reply = await callJson(endpoint, JSON.stringify({ ...request, encoding_format: 'float' }), signal);
  const items = (replySchema.safeParse(reply.json).data?.data ?? [])
    .map(({ index, embedding }, position) => ({ index: index ?? position, embedding }))
    .sort((a, b) => a.index - b.index);
  const isSound = items.every(({ index, embedding }, position) => index === position && embedding.some(Boolean));
  if (items.length !== request.input.length || !isSound) throw reply.wrong('not with one embedding for each text');
  return items.map(({ embedding }) => Float32Array.from(embedding));
}

export function apiKeyFor(url: URL, variable: string = KEY_VARIABLE): string | undefined {
  const { [variable]: own, OPENAI_API_KEY } = process.env;
  return (own || (url.origin === 'https://api.openai.com' ? OPENAI_API_KEY : undefined))?.trim();
}

/** How to sign in to an OpenAI-compatible URL that the user gave. */
export function keyFromEnvironment(url: URL, variable: string): Pick<JsonEndpoint, 'headers' | 'keyName'> {
  const key = apiKeyFor(url, variable);
  return { headers: key ? { authorization: `Bearer ${key}` } : {}, keyName: variable };
}
