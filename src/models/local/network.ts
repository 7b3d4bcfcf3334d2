import { openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { GristmillError } from '../../definitions/errors.js';
import { BUILD_FILES } from './build-layout.js';
import { openSession, type Session, Tensor } from './runtime.js';

export interface Sequence {
  ids: number[];
  /** How many tokens at the start stay out of the pooled vector. */
  unpooled: number;
}

/** Gives the rows of the output: one per token, or just one if it is about the whole text. */
export type Network = (ids: number[]) => Promise<Float32Array[]>;

type Feed = (ids: number[]) => Tensor;

const VALUE_PER_TOKEN: Record<string, (id: number, position: number) => number> = {
  input_ids: (id) => id,
  attention_mask: () => 1,
  token_type_ids: () => 0,
  position_ids: (_, position) => position,
};

export async function loadNetwork(
  build: string,
  outputNames: string[] = ['last_hidden_state', 'token_embeddings'],
): Promise<Network> {
  const session = await openSession(join(build, BUILD_FILES.graph));
  const feeds = session.inputMetadata.map((input) => [input.name, feedFor(input, build)] as const);
  const output = session.outputNames.find((name) => outputNames.includes(name));
  if (!output) throw new GristmillError('unsupported', `its graph has no output named ${outputNames[0]}`);

  return async (ids) => {
    const results = await session.run(Object.fromEntries(feeds.map(([name, feed]) => [name, feed(ids)])), [output]);
    const { data, dims } = results[output];
    if (!(data instanceof Float32Array)) throw new GristmillError('unsupported', 'its output is not float32');
    const width = dims[dims.length - 1];
    return Array.from({ length: data.length / width }, (_, row) => data.subarray(row * width, (row + 1) * width));
  };
}

function feedFor(input: Session['inputMetadata'][number], build: string): Feed {
  if (input.name === 'word_rows' && input.isTensor) return wordRowFeed(build, input.type, Number(input.shape[2]));
  const valueOfToken = VALUE_PER_TOKEN[input.name];
  if (!valueOfToken) throw new GristmillError('unsupported', `its graph wants the unknown input ${input.name}`);
  return (ids) => new Tensor('int64', ids.map(valueOfToken), [1, ids.length]);
}

/** Reads rows as they are needed. A mapped table would end up resident, in every child. */
function wordRowFeed(build: string, type: Tensor['type'], width: number): Feed {
  const table = openSync(join(build, BUILD_FILES.words), 'r');
  return (ids) => {
    const rows = new (type === 'int8' ? Int8Array : Float32Array)(ids.length * width);
    const rowBytes = width * rows.BYTES_PER_ELEMENT;
    for (const [position, id] of ids.entries()) readSync(table, rows, position * rowBytes, rowBytes, id * rowBytes);
    return new Tensor(type, rows, [1, ids.length, width]);
  };
}
