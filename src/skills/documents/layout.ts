import { availableParallelism } from 'node:os';
import { z } from 'zod';
import { CRACKER_VERSION } from '../../crack/cracker.js';
import type { Box } from '../../crack/extraction.js';
import { OCR_VERSION } from '../../crack/ocr/reader.js';
import { normalizedImage, polygonsOf } from '../../crack/parsing/default-mode.js';
import { IMAGE_SHAPE } from '../../crack/parsing/image-shape.js';
import type { WholeFile } from '../../crack/parsing/parse.js';
import { HEADER_DEPTHS, type HeaderDepth, type Section, SectionSplitter } from '../../crack/parsing/sections.js';
import { digestOf } from '../../definitions/digest.js';
import { choice, integer } from '../../definitions/schemas/values.js';
import { required, type SkillResult } from '../../definitions/skill.js';
import type { Skill, SkillServices } from '../services.js';
import { type Block, blocksOf } from './blocks.js';
import { fileKeyOf, fileOf } from './file-data.js';
import { textSections } from './text-sections.js';

const CHUNKING = z
  .strictObject({
    unit: choice(['characters']).optional(),
    maximumLength: integer(300, 50_000).default(2000),
    overlapLength: integer(0).default(0),
  })
  .refine(({ maximumLength, overlapLength }) => overlapLength * 2 < maximumLength, {
    path: ['overlapLength'],
    message: 'must be less than half of maximumLength',
  });

const PARAMETERS = z.strictObject({
  outputMode: choice(['oneToMany']).optional(),
  outputFormat: choice(['markdown', 'text']).default('markdown'),
  markdownHeaderDepth: choice([...HEADER_DEPTHS]).default('h6'),
  extractionOptions: z.array(choice(['images', 'locationMetadata'])).default([]),
  chunkingProperties: CHUNKING.optional(),
});
type Parameters = z.infer<typeof PARAMETERS>;

const LOCATION = { pageNumber: 'number', ordinalPosition: 'number', boundingPolygons: 'string' } as const;
const HEADERS = Object.fromEntries(HEADER_DEPTHS.map((level) => [level, 'string' as const]));

export const layoutSkill: Skill<Parameters> = {
  version: 1,
  costly: true,
  inputs: { file_data: required('object') },
  outputs: {
    markdown_document: [{ content: 'string', sections: HEADERS, ordinal_position: 'number' }],
    text_sections: [{ id: 'string', content: 'string', locationMetadata: LOCATION }],
    normalized_images: [{ id: 'string', ...IMAGE_SHAPE, locationMetadata: LOCATION }],
  },
  readParameters: (given) => PARAMETERS.parse(given),
  advise({ outputFormat, extractionOptions, chunkingProperties }, { outputs }) {
    const isText = outputFormat === 'text';
    const needs: Record<string, string | false> = {
      markdown_document: isText && 'outputFormat "markdown"',
      text_sections: !isText && 'outputFormat "text"',
      normalized_images: !extractionOptions.includes('images') && '"images" in extractionOptions',
    };
    return [
      ...outputs.filter(({ name }) => needs[name]).map(({ name }) => `${name} stays empty: it needs ${needs[name]}`),
      ...(chunkingProperties && !isText ? ['chunkingProperties applies only when outputFormat is "text"'] : []),
    ];
  },
  create: (parameters, services) => ({
    identity: [CRACKER_VERSION, OCR_VERSION, parameters],
    keyOf: ({ file_data }) => fileKeyOf(file_data),
    batchSize: 1,
    parallelism: availableParallelism(),
    run: async ([{ file_data }]) => [await analyze(await fileOf(file_data, services.signal), parameters, services)],
  }),
};

async function analyze(file: WholeFile, parameters: Parameters, { cracker, ocr }: SkillServices): Promise<SkillResult> {
  const { outputFormat, markdownHeaderDepth, extractionOptions, chunkingProperties = CHUNKING.parse({}) } = parameters;
  const document = await cracker.crack({ ...file, images: 'forOcr', options: { locatesText: true } });
  const scans = await Promise.all(document.images.map(({ data }) => ocr.readLayout(data, document.language)));
  const blocks = blocksOf(
    document,
    scans.map(({ lines }) => lines),
  );
  const result: Required<Omit<SkillResult, 'error'>> = {
    outputs: { markdown_document: [], text_sections: [], normalized_images: [] },
    warnings: [document, ...scans].flatMap(({ warnings }) => warnings),
  };

  /** A format without pages is all on the first. */
  function placed(members: object, page: number, ordinalPosition: number, boxes: Box[]): object {
    const pageNumber = page || 1;
    const locationMetadata = {
      pageNumber,
      ordinalPosition,
      ...(boxes.length > 0 && { boundingPolygons: polygonsOf(boxes) }),
    };
    const id = `${pageNumber}_${digestOf([ordinalPosition, members])}`;
    return { id, ...members, ...(extractionOptions.includes('locationMetadata') && { locationMetadata }) };
  }

  if (outputFormat === 'markdown') result.outputs.markdown_document = markdownSections(blocks, markdownHeaderDepth);
  else {
    result.outputs.text_sections = textSections(blocks, { ...chunkingProperties, language: document.language }).map(
      ({ content, pageNumber, boxes }, index) => placed({ content }, pageNumber, index, boxes),
    );
  }
  if (extractionOptions.includes('images')) {
    const { images, warnings } = await cracker.crack({ ...file, images: 'all', options: {} });
    result.warnings.push(...warnings);
    result.outputs.normalized_images = images.map((image, index) =>
      placed(normalizedImage(image, true), image.pageNumber, index, image.box ? [image.box] : []),
    );
  }
  return { ...result, warnings: [...new Set(result.warnings)] };
}

function markdownSections(blocks: readonly Block[], depth: HeaderDepth): object[] {
  const splitter = new SectionSplitter(depth);
  const sections: Section[] = [];
  for (const { text, level } of blocks) {
    if (level && splitter.splitsAt(level)) sections.push(splitter.split({ level, name: text }));
    else splitter.add(`${level ? `${'#'.repeat(level)} ` : ''}${text}\n\n`);
  }
  return [...sections, splitter.split()]
    .filter(({ isBare }) => !isBare)
    .map(({ content, headers }, index) => ({ content, sections: headers, ordinal_position: index }));
}
