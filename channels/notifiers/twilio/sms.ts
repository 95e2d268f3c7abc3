import type { Summons } from "../../../core/chat/notifier.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { oneLine, sliceWhole } from "../../../core/util/text.ts";

/** The GSM alphabet. One character from outside it makes every segment less than half as long. */
const GSM = /^[\n -_a-~£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà€]*$/;
const TWO_SEPTETS = /[\^{}\\[\]~|€]/g;
const LOOKALIKES: [RegExp, string][] = [
  [/…/g, "..."],
  [/[‘’`]/g, "'"],
  [/[“”]/g, '"'],
  [/[–—·]/g, "-"],
];

/** Two segments, as a toll-free number counts them. */
const fits = (text: string) =>
  GSM.test(text) ? text.length + (text.match(TWO_SEPTETS)?.length ?? 0) <= 304 : text.length <= 132;

/** The title, cut so that how to answer is never lost. */
export function smsOf({ title, language, acknowledge }: Summons, hearsReplies: boolean): string {
  const reply = hearsReplies && acknowledge?.reply;
  const ending = reply ? inLanguage(language)(`\nReply ${reply} to acknowledge.`, `\n回复 ${reply} 认领。`) : "";
  const line = LOOKALIKES.reduce((text, [fancy, plain]) => text.replace(fancy, plain), oneLine(title));
  if (fits(line + ending)) return line + ending;
  const cut = (length: number) => `${sliceWhole(line, 0, length)}...${ending}`;
  let length = 304;
  while (length > 0 && !fits(cut(length))) length--;
  return cut(length);
}
