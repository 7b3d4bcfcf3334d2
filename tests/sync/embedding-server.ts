import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { Prose } from '../chunk/prose.js';
import { serve } from '../models/support.js';

const DIMENSIONS = 32;
const PROBE = 'a first text';

/** Has "Ergot" so far from both ends that no other document shares a request with it. */
export const STALLING_BOOK = `${new Prose(1).sentences(1000)} Ergot. ${new Prose(2).sentences(1000)}`;

/** An OpenAI-compatible endpoint whose vectors are sums over words, and differ from model to model. */
export class EmbeddingServer {
  /** Sees each request first. It may wait, and refuses the request by throwing. */
  intercept: (texts: string[]) => unknown = () => {};
  private answered: string[] = [];
  private url = '';

  static async start(): Promise<EmbeddingServer> {
    const server = new EmbeddingServer();
    const { url } = await serve(async (request, response) => {
      try {
        const { model, input } = (await json(request)) as { model: string; input: string[] };
        if (input[0] !== PROBE) {
          await server.intercept(input);
          server.answered.push(...input);
        }
        response.end(JSON.stringify({ data: input.map((text) => ({ embedding: vectorOf(model, text) })) }));
      } catch (error) {
        response.writeHead(400).end(String(error));
      }
    });
    server.url = url;
    return server;
  }

  model(name = 'first'): string {
    return `${this.url}/v1#${name}`;
  }

  /** The texts embedded since the last call. */
  take(): string[] {
    return this.answered.splice(0);
  }

  refuse(word: string): void {
    this.intercept = (texts) => {
      if (texts.some((text) => text.includes(word))) throw new Error(`no ${word} here`);
    };
  }

  /** Answers `requests` requests and then none. Resolves when one is left waiting. */
  stallAfter(requests: number): Promise<void> {
    let seen = 0;
    return new Promise((stalled) => {
      this.intercept = () => seen++ >= requests && new Promise(() => stalled());
    });
  }

  /** Answers no request that holds `word`. Resolves at the first. */
  stallOn(word: string): Promise<void> {
    return new Promise((stalled) => {
      this.intercept = (texts) => texts.some((text) => text.includes(word)) && new Promise(() => stalled());
    });
  }

  mend(): void {
    this.intercept = () => {};
  }
}

function vectorOf(model: string, text: string): number[] {
  const vector = Array.from({ length: DIMENSIONS }, () => 0.01);
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    const digest = createHash('sha256').update(`${model} ${word}`).digest();
    for (let at = 0; at < DIMENSIONS; at++) vector[at] += digest[at] - 127.5;
  }
  return vector;
}
