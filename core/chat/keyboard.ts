// A Chinese keyboard types full-width forms of ASCII, and ends what is said with its own punctuation.

/** `＝`, `ａ` and `１` as `=`, `a` and `1`. Nothing else changes, not even the length. */
export const halfWidth = (text: string): string => text.replace(/[！-～\u3000]/g, (wide) => wide.normalize("NFKC"));

/** Takes a full stop or the like off the end. A dot after another dot or a slash is part of a path. */
function withoutEnding(text: string): string {
  let end = text.length;
  while (end > 0 && /[\s.,;!?~。．，、；！？～…]/.test(text.charAt(end - 1))) end--;
  return /[/\\]\.+$/.test(text.slice(Math.max(0, end - 1), end + 2)) ? text : text.slice(0, end);
}

/** Names, numbers and durations as they were meant. Brackets stay, as a Chinese name may hold them. */
export const plainWords = (text: string): string =>
  withoutEnding(text).replace(/[０-９Ａ-Ｚａ-ｚ＃＠：＿－．／＋＝\u3000]+/g, halfWidth);

/** `＃１２` as `#12` where it opens the text, which is otherwise left alone. */
export const withPlainNumber = (text: string): string => text.replace(/^[#＃][\d０-９]+/, halfWidth);
