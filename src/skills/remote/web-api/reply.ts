import { z } from 'zod';
import type { SkillResult, SkillValues } from '../../../definitions/skill.js';
import type { JsonReply } from '../../../models/json-call.js';
import { askedFor } from '../results.js';

const LONGEST_MESSAGE = 2000;

/** A bare message, or one outside a list, is understood too. */
const message = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const messages = z.union([z.array(message), message.transform((one) => (one ? [one] : []))]).nullish();
const recordSchema = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: messages,
  warnings: messages,
});
const replySchema = z.object({ values: z.array(z.unknown()) });

/** The id of each record was its position. It throws if the reply is of no use to any. */
export function resultsOf(reply: JsonReply, count: number, outputs: readonly string[]): SkillResult[] {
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
  return Array.from({ length: count }, (_none, at) => {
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
