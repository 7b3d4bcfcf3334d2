/** Takes the token last written, and gives the logits of the next. It keeps the keys and values of those before. */
export type Decoder = (token: number) => Promise<Float32Array>;

/** Encodes a source, for a decoder that is called at most `steps` times. */
export type Network = (source: number[], steps: number) => Promise<Decoder>;

export const EXPORTED_FILES = { encoder: 'encoder.onnx', decoder: 'decoder.onnx' } as const;
