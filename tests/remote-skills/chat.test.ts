import { expect, onTestFinished, test, vi } from 'vitest';
import { skill } from '../support/definitions.js';
import { ChatServer, sendJson } from '../support/endpoints.js';
import { errorsOf, messagesOf, outputsOf, projectOf } from './support.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const chat = (rest: object, inputs: Record<string, string> = { text: '/document/text' }) =>
  skill(
    'Custom.ChatCompletionSkill',
    { systemMessage: "='Be brief.'", userMessage: "='Sum up:'", ...inputs },
    { response: 'out', usageInformation: 'usage' },
    { name: 'summary', apiKey: 'made-up-key', ...rest },
  );

test('sends the prompt with the defaults, once for each distinct text', async () => {
  const server = await ChatServer.start();
  const project = await projectOf(chat({ uri: server.uri() }), ['cat', 'cat'], {
    fields: { tokens: 'Edm.Int32' },
    outputs: { out: '/document/out', tokens: '/document/usage/usage/total_tokens' },
  });
  expect(await project.run()).toMatchObject({ added: 2, errors: [] });
  expect((await project.entries())[1]).toMatchObject({ out: 'About: Sum up:\n\ncat', tokens: 10 });
  expect(server.calls).toMatchObject([{ headers: { 'api-key': 'made-up-key' } }]);
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Sum up:\n\ncat' },
  ];
  expect(server.calls[0].body).toEqual({ temperature: 0.7, max_tokens: 1024, messages });
});

test('sends an image as a data URL of its type', async () => {
  const server = await ChatServer.start();
  const definition = chat({ uri: server.uri() }, { image: '/document/text', imageDetail: "='low'" });
  const { errors } = await (await projectOf(definition, [PIXEL, 'no picture'])).run();
  const image_url = { url: `data:image/png;base64,${PIXEL}`, detail: 'low' };
  expect(server.calls.map(({ body }) => body.messages[1].content[1])).toEqual([{ type: 'image_url', image_url }]);
  expect(messagesOf(errors)).toContain('neither a picture');
});

test.each([
  ['jsonSchema', '{"kind":{"type":"string"}}'],
  ['json_schema', { kind: { type: 'string' } }],
])('%s gives an object, or a warning and the text', async (type, properties) => {
  const server = await ChatServer.start(({ user }) => (user.endsWith('cat') ? '{"kind":"pet"}' : 'sorry'));
  const responseFormat = { type, jsonSchemaProperties: { name: 'n', schema: { properties, required: ['kind'] } } };
  const project = await projectOf(chat({ uri: server.uri(), responseFormat }), ['cat', 'rock'], {
    fields: { kind: 'Edm.String' },
    outputs: { out: '/document/out', kind: '/document/out/kind' },
  });
  expect(messagesOf((await project.run()).warnings)).toContain('not valid JSON');
  expect(await project.entries()).toMatchObject([{ kind: 'pet' }, { out: 'sorry' }]);
  const schema = {
    type: 'object',
    properties: { kind: { type: 'string' } },
    required: ['kind'],
    additionalProperties: false,
  };
  expect(server.calls[0].body.response_format).toEqual({
    type: 'json_schema',
    json_schema: { name: 'n', strict: true, schema },
  });
});

test.each([
  ['pass-through', { top_k: 3 }],
  ['drop', {}],
])('model parameters are sent, and extra ones under %s', async (extraParametersBehavior, extra) => {
  const server = await ChatServer.start();
  const commonModelParameters = { model: 'm', temperature: 0, maxTokens: 5, seed: 1, stop: ['.'], presencePenalty: 1 };
  const rest = { uri: server.uri(), commonModelParameters, extraParameters: { top_k: 3 }, extraParametersBehavior };
  await (await projectOf(chat(rest), ['a'])).run();
  const { messages: _messages, ...settings } = server.calls[0].body;
  expect(settings).toEqual({
    model: 'm',
    temperature: 0,
    max_tokens: 5,
    seed: 1,
    stop: ['.'],
    presence_penalty: 1,
    ...extra,
  });
});

test('a cut reply warns, and a refused or filtered one fails its document', async () => {
  const server = await ChatServer.start();
  server.intercept = ({ body }, response) => {
    const finish_reason = body.messages[1].content.split('\n').at(-1);
    if (finish_reason === 'refused') throw new Error('too long');
    sendJson(response, { choices: [{ message: { content: 'half' }, finish_reason }] });
  };
  const project = await projectOf(chat({ uri: server.uri() }), ['length', 'content_filter', 'refused']);
  const { errors, warnings } = await project.run();
  expect(await outputsOf(project)).toEqual({ length: 'half' });
  expect(messagesOf(warnings)).toContain('maxTokens');
  expect(messagesOf(errors)).toContain('content filter');
  expect(messagesOf(errors)).toMatch(/answered 400.*too long/);
});

test.each(['gpt-4o', 'model-name', 'summary', 'chat'])(
  'a stand-in named by %s gets its own key alone',
  async (name) => {
    const [named, standIn] = [await ChatServer.start(), await ChatServer.start(() => 'from the stand-in')];
    vi.stubEnv('GRISTMILL_CHAT_API_KEY', 'own-key');
    onTestFinished(() => void vi.unstubAllEnvs());
    const rest = {
      uri: named.uri(),
      commonModelParameters: { model: 'model-name' },
      httpHeaders: { 'x-key': 'made-up' },
    };
    const project = await projectOf(chat(rest), ['a']);
    expect(messagesOf((await project.run({ models: { [name]: standIn.target('small') } })).warnings)).toContain(
      'stands in',
    );
    expect(await outputsOf(project)).toEqual({ a: 'from the stand-in' });
    expect(standIn.calls).toMatchObject([{ headers: { authorization: 'Bearer own-key' }, body: { model: 'small' } }]);
    expect(JSON.stringify(standIn.calls)).not.toContain('made-up');
    expect(named.calls).toEqual([]);
  },
);

test('the endpoint may be unfilled only where a URL stands in', async () => {
  const server = await ChatServer.start();
  const project = await projectOf(chat({ uri: '{{unsetUri}}', apiKey: '{{unsetKey}}' }), ['a']);
  expect(await errorsOf(project)).toContain('unsetUri');
  expect(await errorsOf(project, { models: { chat: 'owner/model' } })).toContain('"owner/model" cannot stand in');
  expect(await project.run({ models: { chat: server.target() } })).toMatchObject({ added: 1 });
});

test.each([
  [{ uri: null }, 'needs "uri"'],
  [{ extraParameters: { top_k: 3 } }, 'extraParametersBehavior'],
  [{ authIdentity: { userAssignedIdentity: 'id' } }, 'not both'],
  [{ responseFormat: { type: 'jsonSchema' } }, 'jsonSchemaProperties'],
  [{ responseFormat: { type: 'jsonSchema', jsonSchemaProperties: { schema: { properties: '{' } } } }, 'not valid JSON'],
])('check refuses %j', async (rest, message) => {
  expect(await errorsOf(await projectOf(chat({ uri: 'https://models.invalid', ...rest }), []))).toContain(message);
});
