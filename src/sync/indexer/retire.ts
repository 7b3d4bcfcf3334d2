// What becomes of an indexer's documents once the indexer is gone, or has another name.
import { GristmillError } from '../../definitions/errors.js';
import type { JobReport, Problem } from '../../definitions/job.js';
import { ResultCache } from '../../enrich/cache.js';
import { findIndexesOf } from '../../store/entries.js';
import { indexerOf, pipelineOfIndexer } from '../../store/jobs.js';
import { countRows, listFolders, listOrphans, readFolder } from '../../store/ledger.js';
import { listPipelinesAt, setDefinitionsFolder } from '../../store/sources.js';
import type { Store } from '../../store/store.js';
import { settleRemoval } from '../building/parts.js';
import { Committer } from '../committer.js';
import { type JobControls, runJob } from '../run-job.js';

/** Makes orphans of the documents of indexers that a folder once defined, so that they outrank nothing. */
export async function retireAbsent(
  store: Store,
  folder: string,
  present: readonly string[],
  controls: JobControls,
): Promise<Problem[]> {
  const warnings: Problem[] = [];
  for (const pipeline of await store.read((sql) => listPipelinesAt(sql, folder))) {
    const indexer = indexerOf(pipeline);
    if (indexer === undefined || present.includes(indexer)) continue;
    const { documents } = await store.read((sql) => countRows(sql, pipeline));
    if (documents === 0) continue;
    const orphans = await store.read((sql) => listOrphans(sql, pipeline));
    if (orphans.length < documents) await retire(store, indexer, true, controls);
    const advice = `To remove them: gristmill remove --indexer ${indexer}`;
    warnings.push({
      id: folder,
      message: `indexer "${indexer}" is no longer defined here, and ${documents} of its documents are kept as orphans. ${advice}`,
    });
  }
  return warnings;
}

export async function removeIndexer(store: Store, indexer: string, controls: JobControls): Promise<JobReport> {
  const folders = await store.read((sql) => listFolders(sql, pipelineOfIndexer(indexer)));
  if (folders.length === 0) throw new GristmillError('notFound', `No index has documents of an indexer "${indexer}"`);
  return retire(store, indexer, false, controls);
}

async function retire(store: Store, indexer: string, keepsOrphans: boolean, controls: JobControls): Promise<JobReport> {
  const pipeline = pipelineOfIndexer(indexer);
  const [index = ''] = await store.read((sql) => findIndexesOf(sql, pipeline, []));
  return runJob(store, { index, indexer }, controls, async (job) => {
    // A failure to save is thrown by `close` too.
    const committer = new Committer(job, new ResultCache(store), () => {});
    const sink = { job, add: committer.add.bind(committer) };
    try {
      for (const folder of await store.read((sql) => listFolders(sql, pipeline))) {
        for (const row of await store.read((sql) => readFolder(sql, pipeline, folder))) {
          controls.signal?.throwIfAborted();
          await settleRemoval(sink, { kind: 'removal', folder, row }, keepsOrphans);
        }
      }
    } finally {
      await committer.close();
    }
    if (!keepsOrphans) await job.commit((sql) => setDefinitionsFolder(sql, pipeline, undefined));
    return { sweep: true };
  });
}
