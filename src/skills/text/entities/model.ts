import { NAMES_TASK } from '../../../models/classify/names.js';
import type { DefaultModel } from '../model-skill.js';

export const NAMES_MODEL: DefaultModel = { task: NAMES_TASK, id: 'dslim/bert-base-NER', languages: ['en'] };
