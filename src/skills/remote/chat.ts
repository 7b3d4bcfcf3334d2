import { z } from 'zod';
import { type ModelChoices, optional, required, type SkillResult, type SkillValues } from '../../definitions/skill.js';
import type { SkillDefinition } from '../../definitions/skillset.js';
import type { Skill, SkillServices } from '../services.js';
import { type ChatModel, type ChatReply, chatCompletion, chatStandIn } from './chat-client.js';
import { type ChatParameters, chatParameters, settingsOf } from './chat-parameters.js';
import { failureOf } from './results.js';
import { addressWithoutSecrets, withoutSecrets } from './secrets.js';
import { signInToModel } from './sign-in.js';
import { requireUnlessReplaced, standInFor } from './stand-in.js';

const DEPLOYMENT = /\/deployments\/([^/?#]+)/;

const imageInput = z.union([z.string(), z.instanceof(Uint8Array)]);
/** The picture, or a normalized image or file that holds it. */
const imageSchema = z.union([imageInput, z.object({ data: imageInput }).transform(({ data }) => data)]).optional();

function standInOf(definition: SkillDefinition, choices: ModelChoices): string | undefined {
  const model = (definition.commonModelParameters as SkillValues | undefined)?.model;
  return standInFor([model, DEPLOYMENT.exec(String(definition.uri))?.[1], definition.name, 'chat'], choices);
}

function verify(parameters: ChatParameters, definition: SkillDefinition, choices: ModelChoices): void {
  const target = standInOf(definition, choices);
  if (target) chatStandIn(target);
  else requireUnlessReplaced(parameters, ['uri'], 'chat=URL#MODEL');
}

export const chatSkill: Skill<ChatParameters> = {
  version: 1,
  costly: true,
  inputs: {
    systemMessage: optional('string'),
    userMessage: required('string'),
    text: optional('string'),
    image: optional('any'),
    imageDetail: optional('string'),
  },
  outputs: {
    response: 'any',
    usageInformation: {
      usage: { prompt_tokens: 'number', completion_tokens: 'number', total_tokens: 'number' },
    },
  },
  readParameters: (given) => chatParameters.parse(given),
  unread: (definition, choices) =>
    standInOf(definition, choices) ? ['uri', 'apiKey', 'httpHeaders', 'authIdentity', 'authResourceId'] : [],
  verify,
  create(parameters, services, definition) {
    verify(parameters, definition, services);
    const target = standInOf(definition, services);
    const chat = target ? chatStandIn(target) : modelAsWritten(parameters, services);
    if (definition.timeout) chat.timeoutMs = parameters.timeout;
    const settings = settingsOf(parameters);
    return {
      identity: [chat.identity, settings],
      outside: 'model',
      notices: target ? [`${chat.name} stands in for the chat model`] : [],
      batchSize: 1,
      parallelism: parameters.degreeOfParallelism,
      async run([record]) {
        const { systemMessage: system, userMessage, text, imageDetail } = record as Record<string, string | undefined>;
        const { success, data: image } = imageSchema.safeParse(record.image);
        if (!success) return [{ outputs: {}, error: 'its "image" is neither a picture in base64 nor a URL' }];
        const user = [userMessage, text].filter(Boolean).join('\n\n');
        const result = await chatCompletion(chat, { system, user, image, imageDetail, settings }, services.signal).then(
          (reply) => resultOf(reply, parameters.responseFormat.type !== 'text'),
          (error: unknown) => failureOf(error, services.signal),
        );
        return [result];
      },
    };
  },
};

function modelAsWritten(parameters: ChatParameters, services: SkillServices): ChatModel {
  const { apiKey, httpHeaders, extraParametersBehavior } = parameters;
  const url = parameters.uri as URL;
  const signIn = signInToModel(url, parameters, services);
  const headers = {
    // Azure OpenAI reads `api-key`, and other servers a bearer token.
    ...(apiKey && !url.pathname.includes('/openai/') && { authorization: `Bearer ${apiKey}` }),
    ...(extraParametersBehavior === 'passThrough' && { 'extra-parameters': 'pass-through' }),
    ...httpHeaders,
    ...signIn.headers,
  };
  return {
    ...signIn,
    url,
    headers,
    method: parameters.httpMethod,
    timeoutMs: parameters.timeout,
    identity: `${addressWithoutSecrets(url)} ${withoutSecrets(Object.entries(httpHeaders)).sort()}`,
  };
}

function resultOf({ text, isCut, usage }: ChatReply, wantsJson: boolean): SkillResult {
  const warnings = isCut ? ['the reply was cut off at the limit of tokens: raise "maxTokens"'] : [];
  let response: unknown = text;
  try {
    if (wantsJson) response = JSON.parse(text);
  } catch {
    warnings.push('the reply is not valid JSON, so "response" is its text');
  }
  return { outputs: { response, usageInformation: { usage } }, warnings };
}
