export interface Sensitivity {
  caseSensitive: boolean;
  accentSensitive: boolean;
}

/** A text without the differences that a comparison overlooks. */
export interface FoldedText {
  text: string;
  /** For each unit, and for the end, its place in the original. */
  origins: number[];
}

/** White space, or a character with its marks. */
const CLUSTER = /\s+|[^\u00ad][\p{M}\u00ad]*|\u00ad/gu;
/** The accents of Latin, Greek and Cyrillic. The marks of other scripts make other letters. */
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters whose accent Unicode does not take apart. */
const STROKED: Record<string, string> = { ł: 'l', Ł: 'L', ø: 'o', Ø: 'O', đ: 'd', Đ: 'D', ı: 'i' };

export function fold(original: string, { caseSensitive, accentSensitive }: Sensitivity): FoldedText {
  function foldCluster(cluster: string): string {
    if (/^\s/.test(cluster)) return ' ';
    let folded = cluster.replaceAll('\u00ad', '').replace('’', "'");
    // By way of upper case, which makes "ß" equal "ss" and "ς" equal "σ".
    if (!caseSensitive) folded = folded.toUpperCase().toLowerCase();
    if (!accentSensitive)
      folded = folded
        .normalize('NFD')
        .replace(ACCENTS, '')
        .replace(/./, (letter) => STROKED[letter] ?? letter);
    return folded.normalize('NFC');
  }

  const known = new Map<string, string>();
  const parts: string[] = [];
  const origins: number[] = [];
  for (const { 0: cluster, index } of original.matchAll(CLUSTER)) {
    const folded = known.get(cluster) ?? foldCluster(cluster);
    known.set(cluster, folded);
    parts.push(folded);
    for (let unit = 0; unit < folded.length; unit++) origins.push(index);
  }
  origins.push(original.length);
  return { text: parts.join(''), origins };
}
