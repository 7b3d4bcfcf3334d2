import { createRequire } from 'node:module';
import { GristmillError, hasCode, messageOf } from '../definitions/errors.js';

/** `loading` imports the optional peer dependency `name`, which `user` needs. */
export async function optionalPackage<Module>(name: string, user: string, loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND') || !messageOf(error).includes(`'${name}'`)) throw error;
    // The newest release may not be one that Gristmill works with.
    const major = createRequire(import.meta.url)('../../package.json').peerDependencies[name].match(/\d+/)[0];
    const advice = `Install it beside Gristmill, adding --global if Gristmill is global: npm install ${name}@${major}`;
    throw new GristmillError('unavailable', `${user} needs the package ${name}. ${advice}`, { cause: error });
  }
}
