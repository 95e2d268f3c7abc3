/** At most `length` UTF-16 units, and never half a character or an emoji. */
export const startOf = (text: string, length: number): string =>
  text.slice(0, new Intl.Segmenter().segment(text).containing(length)?.index);
