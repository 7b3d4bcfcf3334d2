import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { type Overrides, skill } from '../support/definitions.js';

export const CSV = { parsingMode: 'delimitedText', firstLineContainsHeaders: true };

/** Rows of `id,text`, from pairs such as `a:apple`. */
export function csv(...rows: string[]): string {
  return ['id,text', ...rows.map((row) => row.replace(':', ','))].join('\n');
}

export function pairs(entries: Record<string, any>[], field = 'text'): string[] {
  return entries.map((entry) => `${entry.id}:${entry[field]}`);
}

/** A web skill that adds the query of its URL to each text, and fails the text `bad`. `seen` has every text. */
export async function suffixServer() {
  const seen: string[] = [];
  const server = createServer(async (request, response) => {
    const suffix = request.url!.split('?')[1] ?? '';
    const { values } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const answers = values.map(({ recordId, data }: any) => {
      seen.push(data.text);
      return {
        recordId,
        data: { out: data.text + suffix },
        errors: data.text === 'bad' ? [{ message: 'no good' }] : null,
      };
    });
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ values: answers }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const web = (name: string, source: string, suffix: string) =>
    skill('Custom.WebApiSkill', { text: source }, { out: name }, { name, uri: `${url}?${suffix}` });
  /** `first` feeds `second`, and `aside` stands alone. */
  const chain = (suffixes = ['1', '2', '3'], indexer: object = {}): Overrides => ({
    configuration: CSV,
    fields: { text: 'Edm.String', aside: 'Edm.String' },
    skills: [
      web('first', '/document/text', suffixes[0]),
      web('second', '/document/first', suffixes[1]),
      web('aside', '/document/text', suffixes[2]),
    ],
    outputs: { text: '/document/second', aside: '/document/aside' },
    indexer,
  });
  return { seen, chain };
}

export function ran({ skills }: { skills: Record<string, { ran: number }> }): Record<string, number> {
  return Object.fromEntries(Object.entries(skills).map(([name, tally]) => [name, tally.ran]));
}
