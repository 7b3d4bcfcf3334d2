// Parameters that several skills share. No message repeats a value, which may hold a secret.
import { z } from 'zod';
import { choice, identity, integer } from '../../definitions/schemas/values.js';

const DURATION = /^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** Those that Azure refuses, then those that belong to the connection. */
const RESERVED_HEADERS = new Set([
  ...['accept', 'accept-charset', 'accept-encoding', 'content-length', 'content-type'],
  ...['cookie', 'host', 'te', 'upgrade', 'via'],
  ...['connection', 'expect', 'keep-alive', 'transfer-encoding'],
]);

/** An ISO 8601 duration, in milliseconds. */
export function timeoutUpTo(mostSeconds: number): z.ZodType<number, string> {
  return z
    .string()
    .regex(DURATION, 'must be a duration such as "PT30S"')
    .transform((text) => {
      const [days, hours, minutes, seconds] = (DURATION.exec(text) as string[])
        .slice(1)
        .map((part) => Number(part ?? 0));
      return 1000 * (((days * 24 + hours) * 60 + minutes) * 60 + seconds);
    })
    .refine((ms) => ms >= 1000 && ms <= 1000 * mostSeconds, `must be from 1 to ${mostSeconds} seconds`);
}

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

export const endpointUrl = z
  .string()
  .refine((text) => URL.canParse(text), 'must be a whole URL, such as https://example.com/api/skill')
  .transform((text) => new URL(text))
  .refine(
    (url) => url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)),
    'must start with https://, or with http:// for localhost',
  )
  .refine((url) => !url.username && !url.password, 'must not hold a user name or password: send those in a header');

export const headerValue = z.string().trim().regex(HEADER_VALUE, 'has a character that a header cannot hold');

/** By name in lower case. */
const httpHeaders = z
  .record(z.string(), headerValue)
  .superRefine((headers, context) => {
    for (const name of Object.keys(headers)) {
      const refuse = (problem: string): void =>
        context.addIssue({ code: 'custom', path: [name], message: `the header "${name}" ${problem}` });
      if (!HEADER_NAME.test(name)) refuse('has no valid name');
      if (RESERVED_HEADERS.has(name.toLowerCase())) refuse('cannot be set');
    }
  })
  .transform((headers) =>
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  );

/** Microsoft's pages also give a bare id. */
export const authIdentity = z
  .preprocess((given) => (typeof given === 'string' ? { userAssignedIdentity: given } : given), identity)
  .transform((given) => given?.userAssignedIdentity)
  .optional();

/** What the chat completion skill inherits from the web skill. */
export const CALL_PARAMETERS = {
  httpMethod: choice(['POST', 'PUT']).default('POST'),
  httpHeaders: httpHeaders.default({}),
  timeout: timeoutUpTo(230).prefault('PT30S'),
  batchSize: integer(1).default(1000),
  degreeOfParallelism: integer(1, 10).default(5),
  authResourceId: z.string().optional(),
  authIdentity,
};
