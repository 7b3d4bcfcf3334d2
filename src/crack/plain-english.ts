// Spares most English text the language detector, which costs as much as parsing a small file.

const ONLY_ENGLISH = new Set(
  'the and that with it his she you your they their this which from not but are were would what when'.split(' '),
);
/** Common in English, and in Dutch, Danish, German or another language too. */
const ALSO_ENGLISH = new Set('of to is was he her had have has be for at by or will'.split(' '));
/** In English prose, one word in three is on those lists. */
const LOWEST_SHARE = 0.2;
const BEYOND_LATIN = /[^ -\u024f’]/;

/** False says nothing: the detector then decides. */
export function isPlainEnglish(words: readonly string[]): boolean {
  if (words.some((word) => BEYOND_LATIN.test(word))) return false;
  const listed = words.filter((word) => ONLY_ENGLISH.has(word) || ALSO_ENGLISH.has(word));
  const telling = new Set(listed.filter((word) => ONLY_ENGLISH.has(word)));
  return listed.length >= words.length * LOWEST_SHARE && telling.size >= 2;
}
