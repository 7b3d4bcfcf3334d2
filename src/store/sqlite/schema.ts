import { KNOWLEDGE_SCHEMA } from './knowledge-schema.js';

/** Kept in `PRAGMA user_version`. A change to these tables, or to the bytes of segments or vectors, raises it. */
export const FORMAT_VERSION = 1;

/** Kept in `PRAGMA application_id`: "GRML". */
export const APPLICATION_ID = 0x47524d4c;

export const SCHEMA = `
CREATE TABLE counters (name TEXT PRIMARY KEY, last INTEGER NOT NULL) STRICT;
INSERT INTO counters VALUES ('entry', 0), ('item', 0), ('segment', 0);

CREATE TABLE generations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  index_name TEXT NOT NULL,
  state TEXT NOT NULL,
  definition TEXT NOT NULL,
  version INTEGER NOT NULL DEFAULT 0,
  UNIQUE (index_name, state)
) STRICT;

CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  generation INTEGER NOT NULL,
  item INTEGER NOT NULL,
  key TEXT NOT NULL,
  fields TEXT NOT NULL,
  UNIQUE (key, generation)
) STRICT;
CREATE INDEX entries_by_item ON entries (generation, item);

CREATE TABLE claims (
  generation INTEGER NOT NULL,
  key TEXT NOT NULL,
  item INTEGER NOT NULL,
  precedence TEXT NOT NULL,
  entry BLOB NOT NULL,
  UNIQUE (generation, item, key)
) STRICT;
CREATE INDEX claims_by_key ON claims (generation, key, precedence);

CREATE TABLE segments (
  id INTEGER PRIMARY KEY,
  generation INTEGER NOT NULL,
  first_entry INTEGER NOT NULL,
  last_entry INTEGER NOT NULL,
  size INTEGER NOT NULL,
  live INTEGER NOT NULL,
  tombstones BLOB
) STRICT;

CREATE TABLE segment_parts (
  segment INTEGER NOT NULL,
  name TEXT NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (segment, name)
) STRICT;

CREATE TABLE vectors (entry INTEGER NOT NULL, field TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (entry, field)) STRICT;

CREATE TABLE vector_blocks (
  generation INTEGER NOT NULL,
  field TEXT NOT NULL,
  block INTEGER NOT NULL,
  version INTEGER NOT NULL,
  size INTEGER NOT NULL,
  data BLOB NOT NULL,
  UNIQUE (generation, field, block)
) STRICT;

CREATE TABLE sources (
  pipeline TEXT NOT NULL,
  path TEXT NOT NULL,
  selection TEXT NOT NULL,
  PRIMARY KEY (pipeline, path)
) STRICT;

CREATE TABLE items (
  pipeline TEXT NOT NULL,
  folder TEXT NOT NULL,
  name TEXT NOT NULL,
  id INTEGER NOT NULL UNIQUE,
  state TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  content TEXT NOT NULL,
  definition TEXT NOT NULL,
  generations TEXT NOT NULL,
  key TEXT,
  parts TEXT,
  skip_reason TEXT,
  error TEXT,
  PRIMARY KEY (pipeline, folder, name)
) STRICT, WITHOUT ROWID;
CREATE INDEX orphans ON items (pipeline, state) WHERE state = 'orphan';

CREATE TABLE skill_resets (
  pipeline TEXT NOT NULL,
  skill TEXT NOT NULL,
  reset_at INTEGER NOT NULL,
  PRIMARY KEY (pipeline, skill)
) STRICT;

CREATE TABLE results (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL) STRICT;
CREATE TABLE result_uses (item INTEGER NOT NULL, key TEXT NOT NULL, PRIMARY KEY (item, key)) STRICT, WITHOUT ROWID;
CREATE INDEX result_uses_by_key ON result_uses (key);
CREATE TABLE sweepable_results (
  pipeline TEXT NOT NULL,
  key TEXT NOT NULL,
  PRIMARY KEY (pipeline, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  pipeline TEXT NOT NULL,
  index_name TEXT NOT NULL,
  status TEXT NOT NULL,
  started_at TEXT NOT NULL,
  summary TEXT NOT NULL
) STRICT;

CREATE TABLE job_problems (
  id INTEGER PRIMARY KEY,
  job INTEGER NOT NULL,
  severity TEXT NOT NULL,
  subject TEXT NOT NULL,
  message TEXT NOT NULL
) STRICT;
CREATE INDEX job_problems_by_job ON job_problems (job);
${KNOWLEDGE_SCHEMA}`;
