import { z } from 'zod';
import { choice, integer } from '../../definitions/schemas/values.js';
import { CALL_PARAMETERS, endpointUrl, headerValue } from './parameters.js';

// Azure's SDKs have the first spellings, and its pages the others.
const formatType = choice(['text', 'jsonObject', 'jsonSchema'], {
  json_object: 'jsonObject',
  json_schema: 'jsonSchema',
});
const behavior = choice(['error', 'drop', 'passThrough'], { 'pass-through': 'passThrough' });
const members = z.record(z.string(), z.unknown());

const membersOrTheirJson = z.preprocess((given, context) => {
  try {
    return typeof given === 'string' ? JSON.parse(given) : given;
  } catch {
    context.addIssue('is not valid JSON');
    return z.NEVER;
  }
}, members);

const responseFormat = z
  .strictObject({
    type: formatType.default('text'),
    jsonSchemaProperties: z
      .strictObject({
        name: z.string().default('response'),
        description: z.string().optional(),
        strict: z.boolean().default(true),
        schema: z.looseObject({
          type: z.string().default('object'),
          properties: membersOrTheirJson.optional(),
          additionalProperties: z.unknown().default(false),
        }),
      })
      .optional(),
  })
  .refine(({ type, jsonSchemaProperties }) => (type === 'jsonSchema') === (jsonSchemaProperties !== undefined), {
    message: 'the type "jsonSchema" and "jsonSchemaProperties" go together',
  });

export const chatParameters = z
  .strictObject({
    ...CALL_PARAMETERS,
    uri: endpointUrl.optional(),
    apiKey: headerValue.optional(),
    commonModelParameters: z
      .strictObject({
        model: z.string().optional(),
        temperature: z.number().min(0).default(0.7),
        maxTokens: integer(1).optional(),
        frequencyPenalty: z.number().min(-2).max(2).optional(),
        presencePenalty: z.number().min(-2).max(2).optional(),
        seed: z.int().optional(),
        stop: z.array(z.string()).optional(),
      })
      .prefault({}),
    extraParameters: members.default({}),
    extraParametersBehavior: behavior.default('error'),
    responseFormat: responseFormat.prefault({}),
  })
  .refine(({ apiKey, authIdentity }) => !(apiKey && authIdentity), {
    path: ['authIdentity'],
    message: 'give "apiKey" or "authIdentity", not both',
  })
  .refine((given) => given.extraParametersBehavior !== 'error' || Object.keys(given.extraParameters).length === 0, {
    path: ['extraParameters'],
    message: 'extra parameters are an error unless "extraParametersBehavior" is "passThrough" or "drop"',
  });

export type ChatParameters = z.output<typeof chatParameters>;

/** The members of a request besides its messages. */
export function settingsOf(parameters: ChatParameters): Record<string, unknown> {
  const { commonModelParameters: common, responseFormat: format } = parameters;
  const extra = parameters.extraParametersBehavior === 'passThrough' ? parameters.extraParameters : {};
  const formats = {
    text: undefined,
    jsonObject: { type: 'json_object' },
    jsonSchema: { type: 'json_schema', json_schema: format.jsonSchemaProperties },
  };
  return {
    model: common.model,
    temperature: common.temperature,
    // Reasoning models refuse the older name.
    max_tokens: common.maxTokens ?? ('max_completion_tokens' in extra ? undefined : 1024),
    frequency_penalty: common.frequencyPenalty,
    presence_penalty: common.presencePenalty,
    seed: common.seed,
    stop: common.stop?.length ? common.stop : undefined,
    response_format: formats[format.type],
    ...extra,
  };
}
