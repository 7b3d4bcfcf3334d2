import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { messagesOf } from '../model-skills/support.js';
import { Project } from '../support/definitions.js';

const samples = process.env.GRISTMILL_SAMPLES ?? '../shared/samples';

test('the image analysis sample gives a picture the tag that the default model gives it in PyTorch', async () => {
  const project = await Project.open({}, { 'a.docx': readFileSync(join(samples, 'documents/word-with-image.docx')) });
  const options = project.options({ variables: { blobContainer: 'docs', storageConnectionString: 'unused' } });
  const { errors, warnings } = await project.mill.run(join(samples, 'azure/image-analysis'), options);
  expect(errors).toEqual([]);
  expect(messagesOf(warnings)).toContain('Captions stay empty');

  const [{ tags, categories, description }] = await project.entries('unsplash-landmarks-idx');
  // ImageNet has no class for this picture. PyTorch too gives the nearest, at 0.18, and no category is that likely.
  expect(tags[0]).toEqual({ name: 'puck', confidence: expect.closeTo(0.18, 0.7) });
  expect(categories).toEqual([]);
  expect(description[0].tags[0]).toBe(tags[0].name);
});
