import { serveTasks } from '../../processes/serve.js';
import { loadNetwork, type Network } from '../local/network.js';

let loading: Promise<Network> | undefined;

// One unpadded text per run: dynamic int8 would make its scores depend on the rest of its batch.
serveTasks<number[], number[][]>(async (ids) => {
  loading ??= loadNetwork(process.argv[2], ['logits']);
  return (await (await loading)(ids)).map((row) => Array.from(row));
});
