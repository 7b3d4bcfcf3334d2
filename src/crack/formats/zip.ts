import type { Reading } from '../format.js';

/** What the folder source leaves out too: hidden files, macOS resource forks, packages and Office lock files. */
const CLUTTER = /(^|\/)(\.(?!\.?\/)|__MACOSX\/|node_modules\/|~\$)/;

export async function read({ file, embed }: Reading): Promise<void> {
  const zip = await file.zip();
  for (const name of zip.names()) if (!CLUTTER.test(name)) await embed(name, () => zip.read(name));
}
