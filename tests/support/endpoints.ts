// Loopback stand-ins for the outside endpoints that skillsets name. Each stops when its test ends.
import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { serve } from '../models/support.js';

export interface Call {
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
}

export function sendJson(response: ServerResponse, body: unknown, status = 200): void {
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body));
}

abstract class Endpoint {
  url = '';
  readonly calls: Call[] = [];
  /** The most calls that were under way at once. */
  peak = 0;
  /** Sees each call first. It may wait, and may answer or drop the call itself. */
  intercept: (call: Call, response: ServerResponse) => unknown = () => {};
  private underWay = 0;

  /** A throw is answered with 400. */
  protected abstract answer(call: Call): unknown;

  protected async listen(): Promise<this> {
    const { url } = await serve(async (request, response) => {
      this.peak = Math.max(this.peak, ++this.underWay);
      try {
        const call = {
          method: request.method!,
          path: request.url!,
          headers: request.headers,
          body: await json(request),
        };
        this.calls.push(call);
        await this.intercept(call, response);
        if (!response.headersSent && !response.destroyed) sendJson(response, await this.answer(call));
      } catch (error) {
        sendJson(response, { error: { message: (error as Error).message } }, 400);
      } finally {
        this.underWay--;
      }
    });
    this.url = url;
    return this;
  }
}

type RecordHandler = (data: any, warn: (message: string) => void) => unknown;

/** A web skill at any path. `handle` gives a record's outputs; what it throws is that record's error. */
export class WebSkillServer extends Endpoint {
  private constructor(private readonly handle: RecordHandler) {
    super();
  }

  static start(handle: RecordHandler): Promise<WebSkillServer> {
    return new WebSkillServer(handle).listen();
  }

  /** The inputs of every record sent so far. */
  get records(): any[] {
    return this.calls.flatMap(({ body }) => body.values.map(({ data }: any) => data));
  }

  protected async answer({ body }: Call) {
    const values = body.values.map(async ({ recordId, data }: any) => {
      const warnings: { message: string }[] = [];
      try {
        return {
          recordId,
          data: await this.handle(data, (message) => warnings.push({ message })),
          errors: null,
          warnings,
        };
      } catch (error) {
        return { recordId, data: {}, errors: [{ message: (error as Error).message }], warnings: null };
      }
    });
    // The protocol allows any order.
    return { values: (await Promise.all(values)).reverse() };
  }
}

/** Embeddings in Azure OpenAI's form, where `url` is the `resourceUri`, and in OpenAI's, through `target`. */
export class AzureEmbeddingServer extends Endpoint {
  private constructor(private readonly dimensions: number) {
    super();
  }

  /** `dimensions` is for requests that name none. */
  static start(dimensions = 1536): Promise<AzureEmbeddingServer> {
    return new AzureEmbeddingServer(dimensions).listen();
  }

  /** For `--model`. */
  target(model = 'small'): string {
    return `${this.url}/v1#${model}`;
  }

  get texts(): string[] {
    return this.calls.flatMap(({ body }) => body.input);
  }

  protected answer({ path, body: { input, dimensions = this.dimensions } }: Call) {
    if (!/^\/(v1\/embeddings$|openai\/deployments\/[^/]+\/embeddings\?api-version=)/.test(path))
      throw new Error('no such path');
    if (input.includes('')) throw new Error('an input is empty');
    return { data: input.map((text: string, index: number) => ({ index, embedding: embeddingOf(text, dimensions) })) };
  }
}

/** A unit vector, which is near those of texts that share words with this one. */
export function embeddingOf(text: string, dimensions: number): number[] {
  const vector = Array.from({ length: dimensions }, () => 0.001);
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) {
    vector[createHash('sha256').update(word).digest().readUInt32BE() % dimensions]++;
  }
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

export interface Prompt {
  system?: string;
  user: string;
  /** A data URL. */
  image?: string;
}

/** Chat completions at any path that ends in /chat/completions. */
export class ChatServer extends Endpoint {
  private constructor(private readonly reply: (prompt: Prompt) => string | Promise<string>) {
    super();
  }

  static start(
    reply: (prompt: Prompt) => string | Promise<string> = ({ user }) => `About: ${user}`,
  ): Promise<ChatServer> {
    return new ChatServer(reply).listen();
  }

  /** For a definition's `uri`. */
  uri(deployment = 'gpt-4o'): string {
    return `${this.url}/openai/deployments/${deployment}/chat/completions?api-version=2024-10-21`;
  }

  /** For `--model`. */
  target(model = 'small'): string {
    return `${this.url}/v1#${model}`;
  }

  get prompts(): Prompt[] {
    return this.calls.map(promptOf);
  }

  protected async answer(call: Call) {
    if (!/\/chat\/completions(\?|$)/.test(call.path)) throw new Error('no such path');
    const message = { role: 'assistant', content: await this.reply(promptOf(call)) };
    const usage = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };
    return { choices: [{ index: 0, message, finish_reason: 'stop' }], usage };
  }
}

function promptOf({ body }: Call): Prompt {
  const [system, user] = ['system', 'user'].map((role) => body.messages.find((one: any) => one.role === role)?.content);
  if (typeof user === 'string') return { system, user };
  const [text, image] = ['text', 'image_url'].map((type) => user.find((part: any) => part.type === type));
  return { system, user: text.text, image: image.image_url.url };
}
