/** A longer run of such characters is data, of which too much would be lost. */
const LONGEST_SECRET = 2048;
const ENDS_A_WORD = /[^!-~]|["']/;

/** For text that a size limit has cut short. Its last word may be half a secret, which nothing would recognise. */
export function withoutCutWord(text: string): string {
  for (let end = text.length; end > 0 && text.length - end <= LONGEST_SECRET; end--) {
    if (ENDS_A_WORD.test(text.charAt(end - 1))) return text.slice(0, end);
  }
  return text;
}
