import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { OnnxWriter } from '../../src/models/bert/onnx-writer.js';
import { analyse, isolateModels, openProject, resultsOf } from './support.js';
import { writeTinyClassifier } from './tiny-classifier.js';

beforeEach(isolateModels);

const words = { neutral: [], positive: ['good', 'bon'], negative: ['bad'] };
const OUTPUTS = ['sentiment', 'confidenceScores', 'sentences'];
const FRENCH = 'La chambre était propre et le repas était bon, mais le personnel ne nous a jamais répondu.';

async function judge(inputs, model = {}, parameters = {}) {
  const sentiment = await writeTinyClassifier({ head: 'text', words, ...model });
  return analyse('V3.SentimentSkill', OUTPUTS, parameters, inputs, { models: { sentiment } });
}

test.each(['bert', 'distilbert', 'roberta'])('runs a %s model on the text and on each sentence', async (family) => {
  const { results } = await judge(['Good food.', 'A table.', '👩‍👩‍👧 Bad bed. Good good view!'], { family });
  expect(results.map(({ sentiment }) => sentiment)).toEqual(['positive', 'neutral', 'positive']);
  expect(results[0].confidenceScores).toEqual({ positive: 1, neutral: 0, negative: 0 });
  expect(results[2].sentences).toMatchObject([
    { text: '👩‍👩‍👧 Bad bed.', sentiment: 'negative', offset: 0, length: 10, targets: [], assessments: [] },
    { text: 'Good good view!', sentiment: 'positive', offset: 11, length: 15 },
  ]);
});

test('runs a model that ships as ONNX', async () => {
  const sentiment = await writeTinyClassifier({ head: 'text', words });
  rmSync(join(sentiment, 'model.safetensors'));
  const onnx = new OnnxWriter(sentiment);
  // By token, scores for the three labels: "good", "bon" and "bad" come after four special tokens.
  const table = onnx.constant(Float32Array.of(...Array(12).fill(0), 0, 9, 0, 0, 9, 0, 0, 0, 9), [7, 3]);
  const rows = onnx.apply('Gather', [table, onnx.input('input_ids', 'int64', ['batch', 'tokens'])]);
  onnx.finish(onnx.apply('ReduceSum', [rows, onnx.constant(BigInt64Array.of(1n))], { keepdims: 0 }), 'logits', [
    'batch',
    3,
  ]);
  const { results } = await analyse('V3.SentimentSkill', ['sentiment'], {}, ['Good.', 'Bad.'], {
    models: { sentiment },
  });
  expect(results).toEqual([{ sentiment: 'positive' }, { sentiment: 'negative' }]);
});

test('a two-class model is neutral where it cannot decide', async () => {
  const { results } = await judge(['Good.', 'A table.', 'Bad.'], { words: { NEGATIVE: ['bad'], POSITIVE: ['good'] } });
  expect(results.map(({ sentiment }) => sentiment)).toEqual(['positive', 'neutral', 'negative']);
});

test('a long text is read to its end, and no result depends on the others', async () => {
  const long = `${'the '.repeat(120)}${'bad '.repeat(240)}`;
  const [alone] = (await judge([long])).results;
  expect(alone.sentiment).toBe('negative');
  expect(alone.confidenceScores.neutral).toBeCloseTo(1 / 3, 1);
  expect((await judge(['Good.', long, 'Bad.'])).results[1]).toEqual(alone);
});

test('a language that the model card does not list gets a warning and no output', async () => {
  const inputs = [
    FRENCH,
    { text: 'Bon.', languageCode: 'fr' },
    'Очень плохо',
    { text: 'Good.', languageCode: 'EN-us' },
  ];
  const english = await judge(inputs);
  expect(english.results.map(({ sentiment }) => sentiment)).toEqual([undefined, undefined, undefined, 'positive']);
  expect(english.warnings).toMatch(/Text in "fr" gets no output.*covers en; --model sentiment=/);
  const { results } = await judge(inputs, { card: '---\nlanguage:\n- en\n- fr\n---\n' });
  expect(results.map(({ sentiment }) => sentiment)).toEqual(['positive', 'positive', undefined, 'positive']);
});

test('the retired skill gives a score, and a changed model folder gives new results', async () => {
  const sentiment = await writeTinyClassifier({ head: 'text', words });
  const project = await openProject('SentimentSkill', ['score', 'sentiment'], {}, ['Good.', 'A table.', 'Bad.']);
  const scores = async () => {
    await project.run({ models: { sentiment } });
    return (await resultsOf(project)).map(({ score }) => score);
  };
  expect(await scores()).toEqual([1, 0.5, 0]);
  await writeTinyClassifier({ head: 'text', words: { neutral: [], positive: ['bad'], negative: ['good'] } }, sentiment);
  expect(await scores()).toEqual([0, 0.5, 1]);
});

test('a model whose labels mean nothing is refused', async () => {
  const { errors } = await judge(['Good.'], { words: { LABEL_0: [], LABEL_1: ['good'] } });
  expect(errors).toMatch(/id2label in its config.json has \[LABEL_0, LABEL_1\]/);
});

test('check warns of opinion mining and of an uncovered default language, with no model at hand', async () => {
  const project = await openProject(
    'V3.SentimentSkill',
    OUTPUTS,
    { includeOpinionMining: true, defaultLanguageCode: 'ja' },
    ['a'],
  );
  const messages = (await project.mill.check(project.definitions, project.options())).findings
    .map(({ message }) => message)
    .join();
  expect(messages).toContain('targets and assessments stay empty');
  expect(messages).toContain('"ja", gets no output');
});
