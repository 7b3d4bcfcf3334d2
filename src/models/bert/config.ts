import { z } from 'zod';

const count = z.int().positive();

const sizes = {
  hidden_act: z.literal('gelu').default('gelu'),
  position_embedding_type: z.literal('absolute').default('absolute'),
  hidden_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  layer_norm_eps: z.number().default(1e-12),
};

/** The embedding networks whose graph Gristmill can write itself. */
export const bertConfigSchema = z.object({ model_type: z.literal('bert'), ...sizes });

export type BertConfig = z.infer<typeof bertConfigSchema>;

export type EncoderConfig = Omit<BertConfig, 'model_type'> & { model_type: 'bert' | 'roberta' | 'distilbert' };

/** The classifiers whose graph Gristmill can write itself, all in BERT's terms. */
export const encoderConfigSchema: z.ZodType<EncoderConfig> = z.union([
  bertConfigSchema,
  z.object({
    model_type: z.enum(['roberta', 'xlm-roberta', 'camembert']).transform(() => 'roberta' as const),
    ...sizes,
  }),
  z
    .object({
      model_type: z.literal('distilbert'),
      activation: sizes.hidden_act,
      dim: count,
      n_layers: count,
      n_heads: count,
    })
    .transform(({ model_type, dim, n_layers, n_heads }) => ({
      ...bertConfigSchema.parse({
        model_type: 'bert',
        hidden_size: dim,
        num_hidden_layers: n_layers,
        num_attention_heads: n_heads,
      }),
      model_type,
    })),
]);
