export const KNOWLEDGE_SCHEMA = `
CREATE TABLE knowledge_documents (
  item INTEGER PRIMARY KEY,
  pipeline TEXT NOT NULL,
  scope TEXT NOT NULL,
  folder TEXT NOT NULL,
  size INTEGER NOT NULL,
  manifest TEXT NOT NULL
) STRICT;
CREATE INDEX knowledge_documents_by_folder ON knowledge_documents (folder);

CREATE TABLE knowledge_payloads (
  item INTEGER NOT NULL,
  position INTEGER NOT NULL,
  content TEXT NOT NULL,
  UNIQUE (item, position)
) STRICT;

CREATE TABLE knowledge_due (
  pipeline TEXT NOT NULL,
  folder TEXT NOT NULL,
  PRIMARY KEY (pipeline, folder)
) STRICT, WITHOUT ROWID;

CREATE TABLE knowledge_delivered (
  destination TEXT NOT NULL,
  folder TEXT NOT NULL,
  manifest TEXT NOT NULL,
  UNIQUE (destination, folder)
) STRICT;

CREATE TABLE knowledge_pipelines (pipeline TEXT PRIMARY KEY, destination TEXT NOT NULL, places TEXT NOT NULL) STRICT;

CREATE TABLE knowledge_places (
  destination TEXT NOT NULL,
  place TEXT NOT NULL,
  is_ours INTEGER NOT NULL,
  confirmed INTEGER NOT NULL,
  PRIMARY KEY (destination, place)
) STRICT;
`;
