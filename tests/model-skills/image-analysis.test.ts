import { createCanvas } from '@napi-rs/canvas';
import { expect, test } from 'vitest';
import { OnnxWriter } from '../../src/models/bert/onnx-writer.js';
import { temporaryFolder } from '../models/support.js';
import { safetensors, type Tensors, writeModelFiles } from '../models/tiny-model.js';
import { Project, skill } from '../support/definitions.js';
import { ChatServer } from '../support/endpoints.js';
import { messagesOf, startHub, TOY_TRANSLATOR } from './support.js';

/** A vision transformer that gives a picture's main colour, red, green or blue, the label at that place. */
async function writeColourModel(labels: string[], places = [0, 1, 2]): Promise<string> {
  const tensors: Tensors = {};
  const add = (name: string, shape: number[], valueAt: (row: number, column: number) => number = () => 0) => {
    const size = shape.reduce((product, length) => product * length);
    const width = size / shape[0];
    tensors[name] = { shape, values: new Float32Array(size).map((_, i) => valueAt(Math.floor(i / width), i % width)) };
  };
  add('vit.embeddings.cls_token', [1, 1, 4]);
  add('vit.embeddings.position_embeddings', [1, 5, 4]);
  add('vit.embeddings.patch_embeddings.projection.weight', [4, 3, 2, 2], (row, column) => +(row === column >> 2));
  const layer = 'vit.encoder.layer.0';
  for (const name of ['attention.attention.query', 'attention.attention.key', 'intermediate.dense', 'output.dense']) {
    add(`${layer}.${name}.weight`, [4, 4]);
  }
  for (const name of ['attention.value', 'output.dense']) {
    add(`${layer}.attention.${name}.weight`, [4, 4], (row, column) => +(row === column));
  }
  for (const name of [`${layer}.layernorm_before`, `${layer}.layernorm_after`, 'vit.layernorm']) {
    add(`${name}.weight`, [4], () => 1);
    add(`${name}.bias`, [4]);
  }
  add('classifier.weight', [labels.length, 4], (row, column) => 10 * +(row === places[column]));
  const folder = temporaryFolder();
  const sizes = { num_hidden_layers: 1, num_attention_heads: 1, image_size: 4, patch_size: 2 };
  await writeModelFiles(folder, {
    'config.json': { model_type: 'vit', ...sizes, id2label: { ...labels } },
    'preprocessor_config.json': { size: 4 },
    'model.safetensors': safetensors(tensors),
  });
  return folder;
}

function picture(colour: string): Buffer {
  const canvas = createCanvas(80, 60);
  const context = canvas.getContext('2d');
  context.fillStyle = colour;
  context.fillRect(0, 0, 80, 60);
  return canvas.toBuffer('image/png');
}

function projectOf(features: string[], parameters: object = {}) {
  const image = '/document/normalized_images/*';
  const outputs = Object.fromEntries(features.map((name) => [name, name]));
  return Project.open(
    {
      skills: [skill('Vision.ImageAnalysisSkill', { image }, outputs, { name: 'look', context: image, ...parameters })],
      fields: Object.fromEntries(features.map((name) => [name, 'Edm.String'])),
      outputs: Object.fromEntries(features.map((name) => [name, `/document/normalized_images/0/${name}`])),
      configuration: { imageAction: 'generateNormalizedImages' },
    },
    { 'a.png': picture('#f00'), 'b.png': picture('#00f') },
  );
}

const valuesOf = async (project: Project, name: string) =>
  (await project.entries()).map((entry) => JSON.parse(entry[name] ?? 'null'));
const colourModel = () => writeColourModel(['red, scarlet', 'green', 'blue']);
const sure = expect.closeTo(1, 2);

test('tags pictures with the default model, and a moved picture costs no call', async () => {
  await startHub({ 'google/vit-base-patch16-224': await colourModel() });
  const project = await projectOf(['tags']);
  expect(await project.run()).toMatchObject({ errors: [], warnings: [], skills: { look: { ran: 2 } } });
  expect(await valuesOf(project, 'tags')).toEqual([
    [{ name: 'red', confidence: sure }],
    [{ name: 'blue', confidence: sure }],
  ]);
  project.write({ 'c.png': picture('#f00') });
  expect((await project.run()).skills.look).toMatchObject({ ran: 0, cached: 1 });
});

test('runs an ONNX export, with its own scaling, that judges each label by itself', async () => {
  await startHub();
  const folder = temporaryFolder();
  const onnx = new OnnxWriter(folder);
  const means = onnx.apply('GlobalAveragePool', [onnx.input('pixel_values', 'float32', [1, 3, 8, 8])]);
  onnx.finish(onnx.apply('Flatten', [means]), 'logits', [1, 3]);
  await writeModelFiles(folder, {
    'config.json': { problem_type: 'multi_label_classification', id2label: { 0: 'red', 1: 'green', 2: 'blue' } },
    'preprocessor_config.json': { size: { shortest_edge: 8 }, image_std: [0.05, 0.05, 0.1] },
  });
  const project = (await projectOf(['tags'])).write({ 'a.png': picture('#f0f') });
  await project.run({ models: { 'image-tags': folder } });
  expect((await valuesOf(project, 'tags'))[0]).toEqual([
    { name: 'red', confidence: sure },
    { name: 'blue', confidence: expect.closeTo(0.993, 2) },
  ]);
});

test("derives categories from ImageNet's classes, and from no others", async () => {
  await startHub();
  const labels = ['tench', ...Array.from({ length: 998 }, (_, place) => `class ${place + 1}`), 'toilet tissue'];
  const project = await projectOf(['categories']);
  await project.run({ models: { 'image-tags': await writeColourModel(labels, [200, 500, 963]) } });
  expect(await valuesOf(project, 'categories')).toEqual([
    [{ name: 'animal_dog', score: sure }],
    [{ name: 'food_pizza', score: sure }],
  ]);
  const { warnings } = await project.run({ models: { 'image-tags': await colourModel() } });
  expect(messagesOf(warnings)).toContain("are not ImageNet's");
  expect(await valuesOf(project, 'categories')).toEqual([[], []]);
});

test('gets captions from a chat model, and warns without one', async () => {
  await startHub();
  const chat = await ChatServer.start(() => ' A plain wall.\n');
  const project = await projectOf(['description']);
  const models = { 'image-tags': await colourModel() };
  expect(messagesOf((await project.run({ models })).warnings)).toContain('--model image-captions=URL#MODEL');
  expect((await valuesOf(project, 'description'))[0]).toEqual({ tags: ['red'], captions: [] });

  const fresh = await project.afresh();
  expect((await fresh.run({ models: { ...models, 'image-captions': chat.target() } })).warnings).toEqual([]);
  expect((await valuesOf(fresh, 'description'))[0]).toEqual({ tags: ['red'], captions: [{ text: 'A plain wall.' }] });
  expect(chat.prompts.map(({ image }) => image?.slice(0, 23))).toEqual(Array(2).fill('data:image/jpeg;base64,'));
  await expect(project.run({ models: { 'image-captions': 'acme/captioner' } })).rejects.toThrow("Give a server's URL");
});

test('leaves empty what no model gives, with no download, and both check and the job say so', async () => {
  const hub = await startHub();
  const project = await projectOf(['tags', 'brands', 'adult', 'categories'], {
    defaultLanguageCode: 'es',
    visualFeatures: ['tags', 'brands', 'adult'],
    details: ['celebrities'],
  });
  const { warnings, errors } = await project.run();
  const checked = await project.cli(['check', 'definitions', '--mount', 'docs=docs']);
  for (const said of [messagesOf(warnings), checked.stdout + checked.stderr]) {
    for (const name of ['"brands"', '"adult"', '"celebrities"', '"categories"'])
      expect(said).toContain(`${name} stays empty`);
    expect(said).toContain('not in "es"');
  }
  expect([errors, hub.requests]).toEqual([[], []]);
  expect((await project.entries())[0]).toMatchObject({ tags: '[]', brands: '[]' });
  expect(await valuesOf(project, 'adult')).toEqual([null, null]);
});

test('names a model that is no image classifier, and a feature that does not exist', async () => {
  await startHub();
  const { errors } = await (await projectOf(['tags'])).run({ models: { 'image-tags': TOY_TRANSLATOR } });
  expect(messagesOf(errors)).toContain('is not an image classifier');
  await expect((await projectOf(['tags'], { visualFeatures: ['color'] })).run()).rejects.toThrow('visualFeatures');
});

test('fails only the record whose data is no picture', async () => {
  await startHub();
  const rows = [picture('#0f0'), Buffer.from('no picture')].map((data, id) => ({
    id: `${id}`,
    image: { data: data.toString('base64') },
  }));
  const project = await Project.open(
    {
      skills: [skill('Vision.ImageAnalysisSkill', { image: '/document/image' }, { tags: 'tags' })],
      fields: { names: 'Collection(Edm.String)' },
      outputs: { names: '/document/tags/*/name' },
      configuration: { parsingMode: 'jsonArray' },
    },
    { 'rows.json': JSON.stringify(rows) },
  );
  const { errors } = await project.run({ models: { 'image-tags': await colourModel() } });
  expect(await project.entries()).toEqual([{ id: '0', names: ['green'] }]);
  expect(messagesOf(errors)).toContain('the image is not a JPEG');
});
