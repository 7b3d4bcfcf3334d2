import { join } from 'node:path';
import { BUILD_FILES, buildFolder } from '../../dist/models/local/build-layout.js';
import { openBuild } from '../../dist/models/local/run.js';
import { resolveModel } from '../../dist/models/resolve.js';
import { defaultModelsFolder } from '../../dist/models/settings.js';
import { MODEL } from './gristmill.js';
import { jsonOf } from './process.js';
import { pythonCommand } from './python.js';

/** Downloads the model for every side, so that no timed run waits for the network. */
export async function prepareModel() {
  const settings = { modelsFolder: defaultModelsFolder() };
  const build = buildFolder(settings.modelsFolder, (await resolveModel(MODEL, settings)).identity);
  return {
    folder: await jsonOf(pythonCommand('download_model.py', [MODEL], { online: true })),
    int8Graph: join(build, BUILD_FILES.graph),
    /** Lends Gristmill's embedder to `use`. It is closed after, so that it takes nothing from a timed run. */
    async withEmbedder(use) {
      const embedder = await openBuild(build);
      return use(embedder).finally(() => embedder.close());
    },
  };
}
