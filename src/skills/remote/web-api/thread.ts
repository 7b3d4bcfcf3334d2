// The thread of a `Caller`. It holds the calls to the allowed number, and joins batches that came part full.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../definitions/errors.js';
import type { SkillResult } from '../../../definitions/skill.js';
import { asJson } from '../../../models/as-json.js';
import { callJson, type JsonEndpoint, type JsonReply } from '../../../models/json-call.js';
import type { CallerReply, CallerRequest, CallerSettings } from './caller.js';
import { resultsOf } from './reply.js';

/** A reply's records are read once the next request has had this long to leave. */
const NEXT_CALL_FIRST_MS = 10;

const { url, batchSize, parallelism, outputs, ...call } = workerData as CallerSettings;
const endpoint: JsonEndpoint = {
  ...call,
  url: new URL(url),
  retry: { retries: 2, appliesTo: ({ status }) => [429, 502, 503].includes(status) },
  redirects: 3,
};
/** Never aborts: the thread is ended instead. */
const { signal } = new AbortController();

interface Waiting {
  /** The record's inputs, made JSON on arrival so that no call waits for that. */
  data: string;
  resolve(result: SkillResult): void;
}

const queue: Waiting[] = [];
let lanes = 0;

async function callUntilEmpty(): Promise<void> {
  lanes++;
  while (queue.length > 0) {
    const batch = queue.splice(0, batchSize);
    const values = batch.map(({ data }, at) => `{"recordId":"${at}","data":${data}}`);
    const reply = callJson(endpoint, `{"values":[${values.join(',')}]}`, signal);
    await Promise.allSettled([reply]);
    setTimeout(() => settle(batch, reply), NEXT_CALL_FIRST_MS);
  }
  lanes--;
}

async function settle(batch: readonly Waiting[], reply: Promise<JsonReply>): Promise<void> {
  try {
    for (const [at, result] of resultsOf(await reply, batch.length, outputs).entries()) batch[at].resolve(result);
  } catch (error) {
    for (const { resolve } of batch) resolve({ outputs: {}, error: messageOf(error) });
  }
}

parentPort?.on('message', async ({ id, records, token }: CallerRequest) => {
  if (token) endpoint.token = async () => token;
  const results = records.map(
    (record) => new Promise<SkillResult>((resolve) => queue.push({ data: JSON.stringify(record, asJson), resolve })),
  );
  if (lanes < parallelism) void callUntilEmpty();
  parentPort?.postMessage({ id, results: await Promise.all(results) } satisfies CallerReply);
});
