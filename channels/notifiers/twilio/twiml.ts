import type { Summons } from "../../../core/chat/notifier.ts";
import { inLanguage, type Language } from "../../../core/util/language.ts";
import { cleanText, clip } from "../../../core/util/text.ts";
import { spokenTitle } from "../kit/words.ts";

/** TwiML that comes with a call holds 4,000 characters, and escaping makes up to five of one. */
const MAX_SPOKEN = 400;
const VOICES = { en: 'language="en-US" voice="Polly.Joanna"', zh: 'language="cmn-CN" voice="Polly.Zhiyu"' };

const xml = (text: string) =>
  cleanText(text)
    .replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

export const response = (verbs = "") => `<?xml version="1.0" encoding="UTF-8"?><Response>${verbs}</Response>`;

export const message = (text: string) => `<Message>${xml(text)}</Message>`;

export const say = (text: string, language: Language, times = 1) =>
  `<Say ${VOICES[language]} loop="${times}">${xml(text)}</Say>`;

/** A key interrupts the words. With none the call ends, so voicemail acknowledges nothing. */
export function askForKey(action: string, language: Language, news = ""): string {
  const words = news + inLanguage(language)("Press 1 to acknowledge.", "认领请按 1。");
  return `<Gather action="${xml(action)}" method="POST" input="dtmf" numDigits="1" finishOnKey="" timeout="10">${say(words, language, 3)}</Gather>`;
}

/** What a call says. `keyUrl` is where Twilio can report a key. */
export function speechOf(summons: Summons, keyUrl: string | undefined): string {
  const { language, acknowledge } = summons;
  const t = inLanguage(language);
  const news = clip(spokenTitle(summons), MAX_SPOKEN).replace(/[.。]?$/, t(". ", "。"));
  if (acknowledge && keyUrl) return response(askForKey(keyUrl, language, news));
  return response(say(acknowledge ? news + t("Acknowledge it in chat.", "请在聊天中认领。") : news, language, 3));
}
