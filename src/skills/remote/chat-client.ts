// OpenAI's chat completions protocol, which Azure's shares.
import { imageMeta } from 'image-meta';
import { z } from 'zod';
import { GristmillError } from '../../definitions/errors.js';
import { keyFromEnvironment } from '../../models/endpoint.js';
import { callJson, type JsonEndpoint } from '../../models/json-call.js';
import { addressWithoutSecrets } from './secrets.js';

const KEY_VARIABLE = 'GRISTMILL_CHAT_API_KEY';
/** Enough for a model that runs on a CPU. */
const STAND_IN_TIMEOUT_MS = 230_000;

export interface ChatModel extends JsonEndpoint {
  /** Absent where the URL names a deployment. */
  model?: string;
  /** Tells it from other models, and holds no secret. */
  identity: string;
}

export interface ChatRequest {
  system?: string;
  user: string;
  /** An encoded picture, as bytes or base64, or a URL for the model's server to read. */
  image?: Uint8Array | string;
  imageDetail?: string;
  /** Further members of the request, such as `temperature` and `max_tokens`. */
  settings?: Record<string, unknown>;
}

export interface ChatReply {
  text: string;
  /** The model reached its limit of tokens. */
  isCut: boolean;
  usage?: Record<string, unknown>;
}

const replySchema = z.object({
  choices: z
    .array(z.object({ message: z.object({ content: z.string() }), finish_reason: z.string().nullish() }))
    .min(1),
  usage: z.record(z.string(), z.unknown()).nullish(),
});

/** Reads the target of a `--model`, which must be `URL#MODEL`. */
export function chatStandIn(target: string): ChatModel {
  const example = 'as in http://localhost:11434/v1#MODEL';
  if (!/^https?:\/\//i.test(target)) {
    throw new GristmillError(
      'unsupported',
      `"${target}" cannot stand in for a chat model, since Gristmill runs none itself. Give a server's URL, ${example}`,
    );
  }
  const url = URL.parse(target);
  const model = target.split('#').slice(1).join('#');
  if (!url || !model)
    throw new GristmillError('invalid', `Give a chat model as a URL, then "#" and its name, ${example}`);
  if (url.username || url.password) {
    throw new GristmillError('invalid', `The URL of a chat model cannot hold a password: set ${KEY_VARIABLE} instead`);
  }
  url.hash = '';
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');
  return {
    url,
    model,
    name: `${url.origin}${url.pathname}#${model}`,
    identity: `${addressWithoutSecrets(url)}#${model}`,
    timeoutMs: STAND_IN_TIMEOUT_MS,
    ...keyFromEnvironment(url, KEY_VARIABLE),
  };
}

/** Rejects with a `GristmillError` that holds no secret. */
export async function chatCompletion(chat: ChatModel, request: ChatRequest, signal: AbortSignal): Promise<ChatReply> {
  const { system, user, image, imageDetail: detail, settings } = request;
  const picture = image && { type: 'image_url', image_url: { url: urlOf(image), detail } };
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    { role: 'user', content: picture ? [{ type: 'text', text: user }, picture] : user },
  ];
  const body = JSON.stringify({ ...settings, ...(chat.model && { model: chat.model }), messages });
  const reply = await callJson(chat, body, signal);
  const { data } = replySchema.safeParse(reply.json);
  if (!data) throw reply.wrong('not with a message');
  const [{ message, finish_reason: ending }] = data.choices;
  if (ending === 'content_filter') throw reply.wrong('its content filter stopped the message');
  return { text: message.content, isCut: ending === 'length', usage: data.usage ?? undefined };
}

function urlOf(image: Uint8Array | string): string {
  if (typeof image === 'string' && /^(data|https?):/i.test(image)) return image;
  const bytes = typeof image === 'string' ? Buffer.from(image, 'base64') : Buffer.from(image);
  try {
    const { type } = imageMeta(bytes);
    return `data:image/${type === 'jpg' ? 'jpeg' : type};base64,${bytes.toString('base64')}`;
  } catch {
    throw new GristmillError('invalid', 'the image is neither a picture in base64 nor a URL');
  }
}
