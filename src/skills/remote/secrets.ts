// Which parts of a call are keys. They stay out of a skill's identity, so that a rotated key invalidates nothing.

/** `x-functions-key`, `accessToken` and `code` are, but not `keywords`, `maxTokens` or `languageCode`. */
const SECRET_NAME = /^(code|sig)$|(key|token|secret|password|signature|credential|auth|authorization|jwt)$/i;

export function withoutSecrets(pairs: Iterable<[string, string]>): [string, string][] {
  return [...pairs].filter(([name]) => !SECRET_NAME.test(name));
}

export function addressWithoutSecrets(url: URL): string {
  return `${url.origin}${url.pathname}?${new URLSearchParams(withoutSecrets(url.searchParams))}`;
}
