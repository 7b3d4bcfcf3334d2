// The thread of a `Caller`. It holds the calls to the allowed number, and joins batches that came part full.
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../definitions/errors.js';
import type { SkillResult, SkillValues } from '../../../definitions/skill.js';
import { Batcher } from '../../../enrich/batcher.js';
import { callJson, type JsonEndpoint } from '../../../models/json-call.js';
import type { CallerReply, CallerRequest, CallerSettings } from './caller.js';
import { resultsOf } from './reply.js';

const { url, batchSize, parallelism, outputs, ...call } = workerData as CallerSettings;
const endpoint: JsonEndpoint = {
  ...call,
  url: new URL(url),
  retry: { retries: 2, appliesTo: ({ status }) => [429, 502, 503].includes(status) },
  redirects: 3,
};
/** Never aborts: the thread is ended instead. */
const { signal } = new AbortController();

async function run(records: SkillValues[]): Promise<SkillResult[]> {
  const values = records.map((data, at) => ({ recordId: String(at), data }));
  try {
    return resultsOf(await callJson(endpoint, { values }, signal), records, outputs);
  } catch (error) {
    return records.map(() => ({ outputs: {}, error: messageOf(error) }));
  }
}

const batcher = new Batcher({ batchSize, parallelism, run }, { ran: 0, cached: 0, seconds: 0 }, signal);

parentPort?.on('message', async ({ id, records, token }: CallerRequest) => {
  if (token) endpoint.token = async () => token;
  const results = await Promise.all(records.map((record) => batcher.submit(record, records)));
  parentPort?.postMessage({ id, results } satisfies CallerReply);
});
