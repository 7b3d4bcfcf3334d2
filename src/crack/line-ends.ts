export function withUnixLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
