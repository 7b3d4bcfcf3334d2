import { cpSync, existsSync, readdirSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MOST_WORDS_IN_GRAPH } from '../../src/models/bert/graph.js';
import { ELEMENT_TYPES, OnnxWriter } from '../../src/models/bert/onnx-writer.js';
import { resolveModel } from '../../src/models/resolve.js';
import { plainBert } from './plain-bert.js';
import { cosine, dot, openForTest, temporaryFolder } from './support.js';
import {
  bertTensors,
  safetensors,
  TINY_DIMENSIONS,
  TINY_WINDOW,
  tinyVocabulary,
  writeModelFiles,
  writeTinyModel,
} from './tiny-model.js';

async function setUp(files: Record<string, object> = {}, name: string = 'tiny') {
  const folder = join(temporaryFolder(), name);
  await writeTinyModel(folder);
  await writeModelFiles(folder, files);
  const notices: string[] = [];
  const settings = { modelsFolder: temporaryFolder(), onNotice: (message: string) => notices.push(message) };
  const open = async (suffix: string = '') => openForTest(await resolveModel(folder + suffix, settings), settings);
  return { folder, settings, notices, open };
}

const modules = (...kinds: string[]) =>
  kinds.map((kind, i) => ({ type: `sentence_transformers.models.${kind}`, path: i ? `${i}_${kind}` : '' }));

describe('the graph agrees with the formulas', () => {
  const vocabulary = tinyVocabulary();
  const idsOf = (text: string) => `[CLS] ${text} [SEP]`.split(' ').map((piece) => vocabulary.indexOf(piece));
  const tensors = bertTensors(vocabulary.length, 7, 0.2);
  const weights = { 'model.safetensors': safetensors(tensors) };
  const text = 'the cat sat on a red mat';
  const tokens = plainBert(tensors, idsOf(text));
  const meanOf = (rows: number[][]) => rows[0].map((_, i) => rows.reduce((sum, row) => sum + row[i], 0) / rows.length);

  test.each([
    ['#fp32', vocabulary.length, 0.99999],
    ['', vocabulary.length, 0.998],
    ['#fp32', MOST_WORDS_IN_GRAPH + 1, 0.99999],
    ['', MOST_WORDS_IN_GRAPH + 1, 0.998],
  ])('with suffix "%s" and %i words', async (suffix, wordCount, least) => {
    const sized = bertTensors(wordCount, 7, 0.2);
    const { open } = await setUp({ 'model.safetensors': safetensors(sized) });
    const [vector] = await (await open(suffix)).embed([text], 'document');
    expect(cosine(vector, meanOf(plainBert(sized, idsOf(text))))).toBeGreaterThan(least);
  });

  test.each([
    [{ pooling_mode_cls_token: true, pooling_mode_mean_tokens: false }, tokens[0]],
    [{ pooling_mode: 'lasttoken' }, tokens.at(-1)!],
    [{ pooling_mode_max_tokens: true }, tokens[0].map((_, i) => Math.max(...tokens.map((token) => token[i])))],
  ])('with the pooling %j', async (pooling, expected) => {
    const { open } = await setUp({ ...weights, '1_Pooling/config.json': pooling });
    const [vector] = await (await open('#fp32')).embed([text], 'document');
    expect(cosine(vector, expected)).toBeGreaterThan(0.99999);
  });

  test('with a prompt that is left out of the pooling', async () => {
    const { open } = await setUp({
      ...weights,
      '1_Pooling/config.json': { pooling_mode_mean_tokens: true, include_prompt: false },
      'config_sentence_transformers.json': { prompts: { query: 'the cat ' } },
    });
    const [vector] = await (await open('#fp32')).embed(['sat on a red mat'], 'query');
    expect(cosine(vector, meanOf(tokens.slice(3)))).toBeGreaterThan(0.99999);
  });

  test('with a Dense module', async () => {
    const matrix = Float32Array.from({ length: 8 * TINY_DIMENSIONS }, (_, i) => Math.sin(i * i) / 8);
    const bias = Float32Array.from({ length: 8 }, (_, i) => i / 10);
    const { open } = await setUp({
      ...weights,
      'modules.json': modules('Transformer', 'Pooling', 'Dense', 'Normalize'),
      '2_Dense/config.json': { activation_function: 'torch.nn.modules.activation.Tanh' },
      '2_Dense/model.safetensors': safetensors({
        'linear.weight': { shape: [8, TINY_DIMENSIONS], values: matrix },
        'linear.bias': { shape: [8], values: bias },
      }),
    });
    const embedder = await open('#fp32');
    const expected = bias.map((shift, i) =>
      Math.tanh(shift + dot(meanOf(tokens), matrix.subarray(i * TINY_DIMENSIONS))),
    );
    expect(embedder.model.dimensions).toBe(8);
    expect(cosine((await embedder.embed([text], 'document'))[0], expected)).toBeGreaterThan(0.9999);
  });
});

describe('embedding', () => {
  test('gives unit vectors, closer for shared words, whatever else is in the batch', async () => {
    const embedder = await (await setUp()).open();
    const others = ['the turbine blade cracked', 'invoices are payable monthly', ''];
    const [alone] = await embedder.embed(['turbine blade'], 'query');
    const vectors = await embedder.embed([...others, ...others, 'turbine blade'], 'document');
    expect(vectors.at(-1)).toEqual(alone);
    for (const vector of vectors) expect(dot(vector, vector)).toBeCloseTo(1, 5);
    expect(dot(alone, vectors[0])).toBeGreaterThan(dot(alone, vectors[1]) + 0.3);
    expect(await embedder.embed([], 'query')).toEqual([]);
  });

  test('hears the end of a text longer than the window', async () => {
    const embedder = await (await setUp()).open();
    const start = 'cat '.repeat(2 * TINY_WINDOW);
    const [long, cut, end] = await embedder.embed([start + 'dog '.repeat(TINY_WINDOW), start, 'dog'], 'document');
    expect(dot(long, end)).toBeGreaterThan(dot(cut, end) + 0.2);
  });

  test('takes prefixes from the family, and leaves room for them in the stated window', async () => {
    const plain = await (await setUp()).open();
    const e5 = await (await setUp({ 'sentence_bert_config.json': { max_seq_length: 64 } }, 'e5-small-v2')).open();
    const [query, passage] = await plain.embed(['query: cat', 'passage: cat'], 'query');
    expect(dot((await e5.embed(['cat'], 'query'))[0], query)).toBeCloseTo(1, 5);
    expect(dot((await e5.embed(['cat'], 'document'))[0], passage)).toBeCloseTo(1, 5);
    const { maxTokens, countTokens } = await e5.budget();
    expect(maxTokens).toBe(64 - 2 - countTokens('passage:'));
    expect(e5.model.identity).not.toBe(plain.model.identity);
  });

  test("runs a model's own ONNX file, and says when it has no int8 one", async () => {
    const { folder, open, notices } = await setUp();
    rmSync(join(folder, 'model.safetensors'));
    // Gives every token the vector (id, mask, type, position).
    const onnx = new OnnxWriter(folder);
    const columns = ['input_ids', 'attention_mask', 'token_type_ids', 'position_ids'].map((name) => {
      const values = onnx.apply('Cast', [onnx.input(name, 'int64', [1, 'tokens'])], { to: ELEMENT_TYPES.float32 });
      return onnx.apply('Unsqueeze', [values, onnx.constant(BigInt64Array.of(2n))]);
    });
    onnx.finish(onnx.apply('Concat', columns, { axis: 2 }), 'last_hidden_state', [1, 'tokens', 4]);
    const [vector] = await (await open()).embed(['.'], 'query');
    expect(cosine(vector, [(2 + 4 + 3) / 3, 1, 0, 1])).toBeCloseTo(1, 6);
    expect(notices).toEqual([expect.stringContaining('no int8 file')]);
  });

  test('close rejects the calls under way, loaded or not, and leaves the embedder usable', async () => {
    const embedder = await (await setUp()).open();
    for (let round = 0; round < 2; round++) {
      const rejected = expect(embedder.embed(['cat'], 'query')).rejects.toThrow('was stopped');
      await embedder.close();
      await rejected;
      expect(await embedder.embed(['cat'], 'query')).toHaveLength(1);
    }
  });
});

describe('a folder', () => {
  test('that is recorded costs no work to resolve and open', async () => {
    const { folder, settings } = await setUp();
    const recorded = await resolveModel(folder, settings);
    rmSync(settings.modelsFolder, { recursive: true });
    expect(await resolveModel(`${folder}/`, settings, recorded)).toBe(recorded);
    await openForTest(recorded, settings).close();
    expect(existsSync(settings.modelsFolder)).toBe(false);
  });

  test('keeps its identity when touched or copied, but not with other weights or precision', async () => {
    const { folder, settings } = await setUp();
    const recorded = await resolveModel(folder, settings);
    const identityOf = async (reference: string) => (await resolveModel(reference, settings, recorded)).identity;
    utimesSync(join(folder, 'model.safetensors'), 1, 1);
    expect(await identityOf(folder)).toBe(recorded.identity);
    cpSync(folder, `${folder}-copy`, { recursive: true });
    expect(await identityOf(`${folder}-copy`)).toBe(recorded.identity);
    expect(await identityOf(`${folder}#fp32`)).not.toBe(recorded.identity);
    await writeTinyModel(folder, 2);
    expect(await identityOf(folder)).not.toBe(recorded.identity);
  });

  test('that changed never lends its vectors to the old record', async () => {
    const { folder, settings, open } = await setUp();
    const embedder = await open();
    const before = await embedder.embed(['cat'], 'query');
    await embedder.close();
    await writeTinyModel(folder, 2);
    expect(await embedder.embed(['cat'], 'query')).toEqual(before);
    await embedder.close();

    rmSync(settings.modelsFolder, { recursive: true });
    await expect(embedder.embed(['cat'], 'query')).rejects.toThrow(/has changed.*--embedding/);
    await writeTinyModel(folder);
    expect(await embedder.embed(['cat'], 'query')).toEqual(before);
  });

  test.each<[string, Record<string, object>, string, RegExp]>([
    ['another architecture', { 'config.json': { model_type: 't5' } }, 'unsupported', /Export it to ONNX/],
    ['an unknown module', { 'modules.json': modules('Transformer', 'Pooling', 'LSTM') }, 'unsupported', /LSTM/],
    [
      'an unknown pooling',
      { '1_Pooling/config.json': { pooling_mode: 'weightedmean' } },
      'unsupported',
      /weightedmean/,
    ],
    ['a broken config', { 'config.json': Buffer.from('{') }, 'corrupt', /config\.json/],
    ['a broken tokenizer', { 'tokenizer.json': { model: {} } }, 'corrupt', /Cannot run the model .*tiny/],
    ['an LFS pointer', { 'model.safetensors': Buffer.from('version https://git-lfs') }, 'corrupt', /LFS pointer/],
    ['a broken graph', { 'config.json': {}, 'model.onnx': Buffer.from('nonsense') }, 'corrupt', /Cannot run the model/],
  ])('with %s is refused, and leaves nothing behind', async (_, files, code, message) => {
    const { open, settings } = await setUp(files);
    await expect(open()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(readdirSync(settings.modelsFolder, { recursive: true })).toEqual(['unfinished']);
  });

  test('that is cut short, empty or missing is named', async () => {
    const { folder, settings, open } = await setUp();
    truncateSync(join(folder, 'model.safetensors'), 100_000);
    await expect(open()).rejects.toThrow('model.safetensors is cut short');
    await expect(resolveModel(temporaryFolder(), settings)).rejects.toThrow('has no config.json');
    await expect(resolveModel(`${folder}-gone`, settings)).rejects.toThrow(`no model folder at ${folder}-gone`);
    await expect(resolveModel('just-a-word', settings)).rejects.toMatchObject({ code: 'invalid' });
  });
});
