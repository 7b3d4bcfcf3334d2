import { basename, join } from 'node:path';
import type { Precision } from '../reference.js';
import type { ModelFiles } from './folder.js';
import { copyModelFile } from './workspace.js';

// The choice does not depend on the processor, since one index may be used on several.
const SUFFIXES: Record<Precision, string[]> = { int8: ['_quantized', '_int8', '_quint8_avx2'], fp32: [''] };

/** An exported graph, and the files beside it that hold its weights. */
export interface OnnxExport {
  file: string;
  dataFiles: string[];
  precision: Precision;
}

/** Looks for the graph `stem`, such as `model`, at the precision wanted and then at full precision. */
export function findOnnxExport(files: ModelFiles, stem: string, wanted: Precision): OnnxExport | undefined {
  for (const precision of [wanted, 'fp32'] as const) {
    const names = SUFFIXES[precision].map((suffix) => `${stem}${suffix}.onnx`);
    const file = names.flatMap((name) => [`onnx/${name}`, name]).find(files.has);
    if (file) return { file, dataFiles: [`${file}_data`, `${file}.data`].filter(files.has), precision };
  }
  return undefined;
}

/** The graph gets the name `graph`. Its data files keep theirs, by which it refers to them. */
export async function copyOnnxExport(
  files: ModelFiles,
  { file, dataFiles }: Omit<OnnxExport, 'precision'>,
  build: string,
  graph: string,
): Promise<void> {
  await copyModelFile(files, file, join(build, graph));
  for (const data of dataFiles) await copyModelFile(files, data, join(build, basename(data)));
}
