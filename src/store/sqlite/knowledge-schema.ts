export const KNOWLEDGE_SCHEMA = '';
