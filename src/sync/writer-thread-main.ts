import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { GristmillError, messageOf } from '../definitions/errors.js';
import { openSqliteStore } from '../store/sqlite/sqlite-store.js';
import { type Batch, writeBatch } from './batch.js';
import type { WriterReply } from './writer-thread.js';

const port = parentPort as MessagePort;
const store = await openSqliteStore(workerData);

function replyTo(error: unknown): WriterReply {
  return { code: error instanceof GristmillError ? error.code : undefined, message: messageOf(error) };
}

port.on('message', async (batch: Batch | null) => {
  if (batch) return port.postMessage(await writeBatch(store, batch).then(() => null, replyTo));
  await store.close();
  port.close();
});
