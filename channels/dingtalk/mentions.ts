import { notNotified } from "../../core/chat/markup.ts";
import { inLanguage, type Language } from "../../core/util/language.ts";
import { markup } from "./markup.ts";

/** Only `mention` writes this tag: the markup breaks it up in any other text. */
const MENTION = /<a atId=([^>]+)>([^<]*)<\/a>/g;

/** A mention in a template card. It notifies only if the request names the user too. */
export const mention = (user: string, name: string): string =>
  `<a atId=${user}>${markup.text(name.replace(/[<>]/g, ""))}</a>`;

/** Each mentioned user's name, by id. */
export const mentionsIn = (text: string): Record<string, string> =>
  Object.fromEntries(Array.from(text.matchAll(MENTION), ([, user, name]) => [user, name]));

/** For a message that goes without the template, and so can notify nobody. */
export const withoutMentions = (text: string, language: Language): string =>
  text.replace(MENTION, (_tag, _user, name) => notNotified(name, inLanguage(language)));
