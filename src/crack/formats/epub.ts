import { GristmillError } from '../../definitions/errors.js';
import { readWithAnydoc } from '../containers/anydoc.js';
import { dublinCore, elementsNamed } from '../containers/xml.js';
import type { Reading } from '../format.js';

export async function read({ file, out }: Reading): Promise<void> {
  const zip = await file.zip();
  // Books without DRM list their fonts here, but never their chapters.
  const encrypted = elementsNamed(await zip.text('META-INF/encryption.xml'), 'CipherReference');
  if (encrypted.some(({ URI = '' }) => /\.x?html?$/i.test(URI))) {
    throw new GristmillError('encrypted', 'the book is encrypted with DRM');
  }
  const [root] = elementsNamed(await zip.text('META-INF/container.xml'), 'rootfile');
  out.describe(dublinCore(await zip.text(root?.['full-path'] ?? '')));
  await readWithAnydoc(file.bytes, 'epub', out);
}
