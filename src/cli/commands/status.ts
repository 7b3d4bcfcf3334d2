import type { Command } from 'commander';
import type { IndexStatus } from '../../sync/status.js';
import { addCommand, type CommonOptions, print, withGristmill } from '../command.js';
import { count, plain, shortPath, styled, table } from '../terminal.js';

const LANGUAGES_SHOWN = 6;

export function addStatus(program: Command): void {
  addCommand(program, 'status', 'show what is indexed', 'all').action((options: CommonOptions) =>
    withGristmill(options, async (mill) => {
      const none = [`Nothing is indexed in ${shortPath(mill.dataFolder)}. Start with: gristmill ingest FOLDER`];
      print(options, await mill.status(options), ({ indexes }) =>
        indexes.length > 0 ? indexes.flatMap(describeIndex) : none,
      );
    }),
  );
}

function describeIndex(index: IndexStatus): string[] {
  const languages = Object.entries(index.languages).map(([code, chunks]) => `${code} ${chunks}`);
  const sources = index.sources.map(({ path, documents, skipped, failed, include, exclude }) => {
    const globs = [...include.map((glob) => `--include ${glob}`), ...exclude.map((glob) => `--exclude ${glob}`)];
    return [shortPath(path), documents, skipped, failed, plain(globs.join(' '))];
  });
  const indexers = index.indexers.map(({ name, documents, skipped, failed }) => [name, documents, skipped, failed, '']);
  const details = [
    `model: ${plain(index.model ?? 'none (keyword search only)')}`,
    ...(index.nextModel ? [`changing to: ${plain(index.nextModel)} (unfinished)`] : []),
    `chunks by language: ${languages.slice(0, LANGUAGES_SHOWN).join(', ') || 'none'}${languages.length > LANGUAGES_SHOWN ? ', …' : ''}`,
    ...table([
      [indexers.length > 0 ? 'indexer' : 'source', 'documents', 'skipped', 'failed', ''],
      ...sources,
      ...indexers,
    ]),
  ];
  const sizes = [count(index.documents, 'document'), count(index.chunks, 'chunk'), count(index.vectors, 'vector')];
  return [`${styled('bold', index.name)}: ${sizes.join(', ')}`, ...details.map((line) => `  ${line}`)];
}
