import { serveTasks } from '../../processes/serve.js';
import { readManifest } from './build-layout.js';
import { loadHead } from './head.js';
import { loadNetwork, type Sequence } from './network.js';

const build = process.argv[2];
let loading: ReturnType<typeof load> | undefined;

function load() {
  return Promise.all([loadNetwork(build), loadHead(build, readManifest(build))]);
}

serveTasks<Sequence[], Float32Array[]>(async (sequences) => {
  loading ??= load();
  const [network, head] = await loading;
  const vectors: Float32Array[] = [];
  // One unpadded text per run: dynamic int8 would make a vector depend on the rest of its batch.
  for (const { ids, unpooled } of sequences) vectors.push(head((await network(ids)).slice(unpooled)));
  return vectors;
});
