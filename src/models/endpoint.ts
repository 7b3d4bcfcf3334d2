import { z } from 'zod';
import { GristmillError } from '../definitions/errors.js';
import type { ModelRecord, TokenBudget } from '../definitions/model.js';
import { estimatedBudget } from '../definitions/tokens.js';
import { digestOf } from './digest.js';
import type { LoadedEmbedder } from './embedder.js';
import { usageOfFamily } from './families.js';
import { fetchOk, reasonOf, StatusError, withRetries } from './http.js';
import type { EndpointReference } from './reference.js';
import { embedWindows, slicesOf, type TextWindow } from './vectors.js';

const TEXTS_PER_REQUEST = 32;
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
  endpoint: EndpointReference,
  input: string[],
  signal: AbortSignal,
): Promise<Float32Array[]> {
  const key = apiKeyFor(endpoint.url);
  const attempt = async () => {
    const response = await fetchOk(endpoint.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model: endpoint.model, input, encoding_format: 'float' }),
      // Documents go only where the user said.
      redirect: 'manual',
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    return response.json();
  };
  const reply = await withRetries(attempt, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw explain(error, endpoint, key);
  });

  const items = (replySchema.safeParse(reply).data?.data ?? [])
    .map(({ index, embedding }, position) => ({ index: index ?? position, embedding }))
    .sort((a, b) => a.index - b.index);
  const isSound = items.every(({ index, embedding }, position) => index === position && embedding.some(Boolean));
  if (items.length !== input.length || !isSound) {
    throw new GristmillError('unavailable', `${endpoint.text} did not answer with one embedding for each text`);
  }
  return items.map(({ embedding }) => Float32Array.from(embedding));
}

export function apiKeyFor(url: URL): string | undefined {
  const { GRISTMILL_EMBEDDING_API_KEY, OPENAI_API_KEY } = process.env;
  return (
    GRISTMILL_EMBEDDING_API_KEY || (url.origin === 'https://api.openai.com' ? OPENAI_API_KEY : undefined)
  )?.trim();
}

/** Servers quote a wrong key back, so it is taken out, and the error keeps no cause. */
function explain(error: unknown, endpoint: EndpointReference, key: string | undefined): GristmillError {
  const quote = (text: string) =>
    (key ? text.replaceAll(key, '[key]') : text).replace(/\s+/g, ' ').trim().slice(0, 300);
  if (error instanceof StatusError) {
    const advice = error.status === 401 || error.status === 403 ? ' Check GRISTMILL_EMBEDDING_API_KEY.' : '';
    const message = `${endpoint.text} answered ${error.status}: ${quote(error.body)}${advice}`;
    return new GristmillError(error.isTemporary ? 'unavailable' : 'invalid', message);
  }
  if (error instanceof Error && error.name === 'TimeoutError') {
    return new GristmillError('timedOut', `${endpoint.text} did not answer within ${TIMEOUT_MS / 1000} s`);
  }
  // A parser's message quotes a few characters of the reply, which may be part of the key.
  const reason = error instanceof SyntaxError ? 'the reply is not JSON' : quote(reasonOf(error));
  return new GristmillError('unavailable', `Cannot get embeddings from ${endpoint.text} (${reason})`);
}
