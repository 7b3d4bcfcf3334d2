// The query tree. Every query language parses into it.
import type { Scalar } from './index-definition.js';

export type TextQuery =
  | { kind: 'all' }
  /** Entries with any of the words. */
  | { kind: 'words'; text: string }
  /** Entries with the words side by side, in order. */
  | { kind: 'phrase'; text: string };

export type Comparison = 'eq' | 'ne' | 'gt' | 'ge' | 'lt' | 'le';
export type Literal = Scalar | Date | null;

export type Filter =
  | { kind: 'constant'; value: boolean }
  | { kind: 'and' | 'or'; operands: Filter[] }
  | { kind: 'not'; operand: Filter }
  | { kind: 'compare'; field: string; operator: Comparison; value: Literal }
  | { kind: 'in'; field: string; values: string[] }
  | { kind: 'startsWith' | 'endsWith' | 'includes'; field: string; text: string }
  /** Within `condition`, `variable` is the only field. */
  | { kind: 'any' | 'all'; field: string; variable: string; condition: Filter };

export const SEARCH_MODES = ['hybrid', 'keyword', 'vector'] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];
