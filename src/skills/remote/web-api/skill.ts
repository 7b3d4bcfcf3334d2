import { z } from 'zod';
import { ANY_NAME, optional } from '../../../definitions/skill.js';
import type { Skill } from '../../services.js';
import { CALL_PARAMETERS, endpointUrl } from '../parameters.js';
import { failureOf } from '../results.js';
import { tokenSourceOf } from '../sign-in.js';
import { Caller } from './caller.js';

/** For each call under way, the caller's thread holds two more, to go on with while this thread writes the index. */
const DEPTH = 3;

const parametersSchema = z.strictObject({ uri: endpointUrl, ...CALL_PARAMETERS });

export const webApiSkill: Skill<z.output<typeof parametersSchema>> = {
  version: 1,
  costly: true,
  inputs: { [ANY_NAME]: optional('any') },
  outputs: { [ANY_NAME]: 'any' },
  readParameters: (given) => parametersSchema.parse(given),
  advise: ({ authIdentity, authResourceId }) =>
    authIdentity && !authResourceId ? ['"authIdentity" has no effect without "authResourceId"'] : [],
  create(parameters, services, definition) {
    const { uri, httpMethod: method, httpHeaders: headers, timeout: timeoutMs } = parameters;
    const { batchSize, degreeOfParallelism: parallelism } = parameters;
    const outputs = definition.outputs.map(({ name }) => name).sort();
    const caller = new Caller({ url: uri.href, method, headers, timeoutMs, batchSize, parallelism, outputs });
    const token = tokenSourceOf(parameters, services);
    return {
      // What looks like a key, such as `code`, may as well choose the answer. Only a digest of this is stored.
      identity: [uri.href, method, headers, outputs],
      outside: 'web',
      batchSize,
      parallelism: parallelism * DEPTH,
      async run(records) {
        try {
          const bearer = await token?.();
          services.signal.throwIfAborted();
          return await caller.call(records, bearer);
        } catch (error) {
          const failure = failureOf(error, services.signal);
          return records.map(() => failure);
        }
      },
      close: () => caller.close(),
    };
  },
};
