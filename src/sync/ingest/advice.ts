import { vectorFieldOf } from '../../definitions/index-definition.js';
import { ENGLISH_MODEL, MULTILINGUAL_MODEL } from '../../models/defaults.js';
import { countEntries, listGenerations } from '../../store/generations.js';
import { type Job, warningAbout } from '../job.js';
import { foreignShare, MULTILINGUAL_SHARE } from './choose-model.js';

/** Warns where the index, as the job leaves it, will answer worse than its user would expect. */
export function adviseOn(job: Job): Promise<void> {
  const warn = (message: string): void => job.note({ problems: [warningAbout(job.pipeline, message)] });
  return job.store.read(async (sql) => {
    const [active] = await listGenerations(sql, job.pipeline);
    const model = vectorFieldOf(active.definition)?.model;
    if (!model) return;
    const { entries, vectors } = await countEntries(sql, active.id);
    if (vectors < entries) {
      warn(
        `${entries - vectors} of ${entries} chunks have no vector, and are found by keyword only. Ingest their folders without --no-embed.`,
      );
    }
    if (model.reference !== ENGLISH_MODEL || job.counts.added === 0) return;
    const { IndexView } = await import('../../search/index-view.js');
    const share = foreignShare(new Map(await (await IndexView.open(sql, active)).languages(sql)));
    if (share >= MULTILINGUAL_SHARE) {
      warn(
        `${Math.round(share * 100)}% of the chunks are not in English, but the model is. To change it: --embedding ${MULTILINGUAL_MODEL}`,
      );
    }
  });
}
