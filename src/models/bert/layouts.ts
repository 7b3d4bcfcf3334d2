import type { EncoderConfig } from './config.js';

/** What a family of encoders calls its tensors, and the little else in which the families differ. */
export interface Layout {
  layers: string;
  /** Query, key and value. */
  projections: string[];
  mix: string;
  mixNorm: string;
  widen: string;
  narrow: string;
  narrowNorm: string;
  hasTokenTypes: boolean;
  /** The row of the position table that the first token takes. */
  firstPosition: number;
  /** The two layers that turn the first token's vector into a text's scores. */
  textHead: { dense: string; activation: string; scores: string };
}

const BERT: Layout = {
  layers: 'encoder.layer',
  projections: ['attention.self.query', 'attention.self.key', 'attention.self.value'],
  mix: 'attention.output.dense',
  mixNorm: 'attention.output.LayerNorm',
  widen: 'intermediate.dense',
  narrow: 'output.dense',
  narrowNorm: 'output.LayerNorm',
  hasTokenTypes: true,
  firstPosition: 0,
  textHead: { dense: 'bert.pooler.dense', activation: 'Tanh', scores: 'classifier' },
};

export const LAYOUTS: Record<EncoderConfig['model_type'], Layout> = {
  bert: BERT,
  roberta: {
    ...BERT,
    firstPosition: 2,
    textHead: { dense: 'classifier.dense', activation: 'Tanh', scores: 'classifier.out_proj' },
  },
  distilbert: {
    layers: 'transformer.layer',
    projections: ['attention.q_lin', 'attention.k_lin', 'attention.v_lin'],
    mix: 'attention.out_lin',
    mixNorm: 'sa_layer_norm',
    widen: 'ffn.lin1',
    narrow: 'ffn.lin2',
    narrowNorm: 'output_layer_norm',
    hasTokenTypes: false,
    firstPosition: 0,
    textHead: { dense: 'pre_classifier', activation: 'Relu', scores: 'classifier' },
  },
};
