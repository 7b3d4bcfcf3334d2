/**
 * An embedding model, pinned. An index stores this, so that it keeps its model whatever the defaults become.
 * It holds no secret.
 */
export interface ModelRecord {
  /** A hub id, an absolute folder or a URL. */
  reference: string;
  /** Equal exactly when vectors are comparable: covers weights, precision, pooling and prefixes. */
  identity: string;
  dimensions: number;
  /** Whatever else `models/` needs to load the same model again. */
  details: Record<string, string | number | boolean>;
}

/** How much text fits a model. */
export interface TokenBudget {
  /** Tokens left for text after special tokens and the prefix. */
  maxTokens: number;
  /** Additive over text split at white space, and fast enough to call on every sentence. */
  countTokens(text: string): number;
}

export interface Embedder {
  readonly model: ModelRecord;
  /** The most texts worth passing to one `embed` call. */
  readonly batchSize: number;
  /** How many `embed` calls to keep under way for full speed. */
  readonly parallelism: number;
  budget(): Promise<TokenBudget>;
  /** Unit vectors, one per text, none depending on its neighbours. Text longer than the window is windowed, not cut. */
  embed(texts: readonly string[], role: 'document' | 'query'): Promise<Float32Array[]>;
  /** Rejects the calls under way and ends any child processes. */
  close(): Promise<void>;
}
