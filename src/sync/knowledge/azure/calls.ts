import { GristmillError, messageOf } from '../../../definitions/errors.js';
import type { IdentitySettings } from '../../../sources/azure/identity.js';

export interface AzureAccess extends IdentitySettings {
  signal: AbortSignal;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | undefined)?.statusCode;
}

/** The status and the first line of the service's reply. Later lines may quote the request. */
export function causeOf(error: unknown): string {
  const message = messageOf(error) || String((error as { code?: string }).code ?? '');
  const [, tableMessage] = /"value"\s*:\s*"(.*?)(?:\\n|")/.exec(message) ?? [];
  const [line] = (tableMessage ?? message).replace(/(https?:\/\/[^\s?]*)\?\S*/g, '$1').split('\n');
  return statusOf(error) ? `HTTP ${statusOf(error)}: ${line}` : line;
}

/** Names the table or container in any failure. */
export async function about<Result>(subject: string, call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (error) {
    throw new GristmillError('unavailable', `${subject}: ${causeOf(error)}`);
  }
}

/** From the first pages of a listing, of which a service may leave some empty. */
export async function stateOfListing(
  listing: AsyncIterable<readonly unknown[]>,
): Promise<'absent' | 'empty' | 'filled'> {
  try {
    for await (const page of listing) if (page.length > 0) return 'filled';
    return 'empty';
  } catch (error) {
    if (statusOf(error) === 404) return 'absent';
    throw error;
  }
}
