// The web skill of web.js. It reports its mean concurrency from the first request to the last reply.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const latencyMs = Number(process.argv[2]);
const seen = { records: 0, calls: 0, peak: 0 };
let [underWay, busyMs, firstAt, lastAt] = [0, 0, undefined, 0];

const server = createServer(async (request, response) => {
  const startedAt = performance.now();
  firstAt ??= startedAt;
  seen.peak = Math.max(seen.peak, ++underWay);
  const latency = sleep(latencyMs);
  const { values } = await json(request);
  const reply = JSON.stringify({
    values: values.map(({ recordId, data }) => ({ recordId, data: { length: data.text.length } })),
  });
  await latency;
  lastAt = performance.now();
  response.writeHead(200, { 'content-type': 'application/json' }).end(reply);
  busyMs += lastAt - startedAt;
  underWay--;
  seen.calls++;
  seen.records += values.length;
});

server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on('message', () => process.send({ ...seen, mean: busyMs / (lastAt - firstAt) }));
process.on('disconnect', () => process.exit());
