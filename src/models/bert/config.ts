import { z } from 'zod';

const count = z.int().positive();

/** The networks whose graph Gristmill can write itself. */
export const bertConfigSchema = z.object({
  model_type: z.literal('bert'),
  hidden_act: z.literal('gelu').default('gelu'),
  position_embedding_type: z.literal('absolute').default('absolute'),
  hidden_size: count,
  num_hidden_layers: count,
  num_attention_heads: count,
  layer_norm_eps: z.number().default(1e-12),
});

export type BertConfig = z.infer<typeof bertConfigSchema>;
