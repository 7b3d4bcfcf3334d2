import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { CRACKER_VERSION } from '../../crack/cracker.js';
import { IMAGE_SHAPE } from '../../crack/parsing/image-shape.js';
import { parseOne } from '../../crack/parsing/parse.js';
import { choice, integer } from '../../definitions/schemas/values.js';
import { required, type SkillValues } from '../../definitions/skill.js';
import type { Skill } from '../services.js';
import { fileKeyOf, fileOf } from './file-data.js';

const IMAGE_SIDE = integer(50, 10_000).optional();

const PARAMETERS = z
  .strictObject({
    parsingMode: choice(['default', 'text', 'json']).default('default'),
    dataToExtract: choice(['contentAndMetadata', 'allMetadata']).default('contentAndMetadata'),
    configuration: z
      .strictObject({
        imageAction: choice(['none', 'generateNormalizedImages', 'generateNormalizedImagePerPage']).default('none'),
        normalizedImageMaxWidth: IMAGE_SIDE,
        normalizedImageMaxHeight: IMAGE_SIDE,
      })
      .prefault({}),
  })
  .refine(
    ({ parsingMode, dataToExtract, configuration }) =>
      configuration.imageAction === 'none' || (parsingMode === 'default' && dataToExtract === 'contentAndMetadata'),
    {
      path: ['configuration', 'imageAction'],
      message: 'needs parsingMode "default" and dataToExtract "contentAndMetadata"',
    },
  );

export const extractionSkill: Skill<z.infer<typeof PARAMETERS>> = {
  version: 1,
  costly: true,
  inputs: { file_data: required('object') },
  outputs: {
    content: 'string',
    // Microsoft's multimodal tutorials read two of the members by these other names.
    normalized_images: [{ ...IMAGE_SHAPE, page_number: 'number', bounding_polygon: 'string' }],
  },
  readParameters: (given) => PARAMETERS.parse(given),
  create({ configuration, ...modes }, { cracker, signal }) {
    const settings = { ...modes, ...configuration };
    return {
      identity: [CRACKER_VERSION, settings],
      keyOf: ({ file_data }) => fileKeyOf(file_data),
      batchSize: 1,
      parallelism: availableParallelism(),
      async run([{ file_data }]) {
        const { values, warnings } = await parseOne(settings, await fileOf(file_data, signal), cracker);
        if (settings.parsingMode === 'json')
          return [{ outputs: { content: contentOfJson(values), normalized_images: [] }, warnings }];
        const images = ((values.normalized_images ?? []) as SkillValues[]).map((image) => ({
          ...image,
          page_number: image.pageNumber,
          bounding_polygon: image.boundingPolygon,
        }));
        return [{ outputs: { content: values.content ?? '', normalized_images: images }, warnings }];
      },
    };
  },
};

/** As for an indexer, `content` is the property of that name. Without one, nothing is left out. */
function contentOfJson({
  metadata_content_type: _type,
  metadata_content_encoding: _encoding,
  ...properties
}: SkillValues): string {
  return typeof properties.content === 'string' ? properties.content : JSON.stringify(properties);
}
