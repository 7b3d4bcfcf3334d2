import { z } from 'zod';
import { ANY_NAME, optional, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import type { RetryRule } from '../../models/http.js';
import { callJson, type JsonEndpoint, type JsonReply } from '../../models/json-call.js';
import type { Skill } from '../services.js';
import { CALL_PARAMETERS, endpointUrl } from './parameters.js';
import { askedFor, failureOf } from './results.js';
import { addressWithoutSecrets, withoutSecrets } from './secrets.js';
import { tokenSourceOf } from './sign-in.js';

const AS_AZURE_RETRIES: RetryRule = { retries: 2, appliesTo: ({ status }) => [429, 502, 503].includes(status) };
const LONGEST_MESSAGE = 2000;

const parametersSchema = z.strictObject({ uri: endpointUrl, ...CALL_PARAMETERS });

/** Microsoft's own samples give a bare message or object where the protocol has a list. */
const message = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const messages = z.union([z.array(message), message.transform((one) => (one ? [one] : []))]).nullish();
const recordSchema = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: messages,
  warnings: messages,
});
const replySchema = z.object({ values: z.array(z.unknown()) });

export const webApiSkill: Skill<z.output<typeof parametersSchema>> = {
  version: 1,
  costly: true,
  inputs: { [ANY_NAME]: optional('any') },
  outputs: { [ANY_NAME]: 'any' },
  readParameters: (given) => parametersSchema.parse(given),
  advise: ({ authIdentity, authResourceId }) =>
    authIdentity && !authResourceId ? ['"authIdentity" has no effect without "authResourceId"'] : [],
  create(parameters, services, definition) {
    const { uri: url, httpMethod: method, httpHeaders: headers, timeout: timeoutMs } = parameters;
    const token = tokenSourceOf(parameters, services);
    const endpoint: JsonEndpoint = { url, method, headers, token, timeoutMs, retry: AS_AZURE_RETRIES, redirects: 3 };
    const outputs = definition.outputs.map(({ name }) => name).sort();
    return {
      identity: [
        addressWithoutSecrets(url),
        method,
        Object.fromEntries(withoutSecrets(Object.entries(headers))),
        outputs,
      ],
      outside: 'web',
      batchSize: parameters.batchSize,
      parallelism: parameters.degreeOfParallelism,
      async run(records) {
        const values = records.map((data, at) => ({ recordId: String(at), data }));
        try {
          return resultsOf(await callJson(endpoint, { values }, services.signal), records, outputs);
        } catch (error) {
          const failure = failureOf(error, services.signal);
          return records.map(() => failure);
        }
      },
    };
  },
};

function resultsOf(reply: JsonReply, records: readonly SkillValues[], outputs: readonly string[]): SkillResult[] {
  if (reply.mediaType !== 'application/json') {
    throw reply.wrong(`its Content-Type is ${reply.mediaType || 'missing'} instead of application/json`);
  }
  const values = replySchema.safeParse(reply.json).data?.values;
  if (!values) throw reply.wrong('the reply has no list "values"');
  const answers = new Map<string, unknown>();
  const repeated = new Set<string>();
  for (const value of values) {
    const id = String((value as SkillValues | null)?.recordId);
    if (answers.has(id)) repeated.add(id);
    answers.set(id, value);
  }
  const wrong = (problem: string, part?: unknown): SkillResult => ({
    outputs: {},
    error: reply.wrong(problem, part).message,
  });
  const quote = (text: string): string => reply.quote(text, LONGEST_MESSAGE);
  let missing: SkillResult | undefined;
  return records.map((_record, at) => {
    const answer = answers.get(String(at));
    if (!answer) {
      missing ??= wrong('the reply leaves out this record\'s "recordId"');
      return missing;
    }
    if (repeated.has(String(at))) return wrong('the reply repeats this record\'s "recordId"', answer);
    const parsed = recordSchema.safeParse(answer);
    if (!parsed.success) return wrong(`this record's "${String(parsed.error.issues[0].path[0])}" is malformed`, answer);
    const { data, errors } = parsed.data;
    const warnings = parsed.data.warnings?.map(quote) ?? [];
    if (errors?.length) return { outputs: {}, warnings, error: quote(errors.join('; ')) };
    return askedFor(outputs, data ?? {}, warnings);
  });
}
