import type { ChannelHost } from "../../core/chat/channel.ts";
import { inLanguage, type Language } from "../../core/util/language.ts";

/** Where a platform may never deliver a message twice, only its writer can make up for a failure to store it. */
export async function askAgain({ log }: ChannelHost, language: Language, push: (plea: string) => Promise<unknown>) {
  const t = inLanguage(language);
  const plea = t("Your message could not be saved; please send it again.", "消息未能保存，请重新发送。");
  await push(plea).catch((err) => log.warn({ err }, "Could not ask for a message again"));
}
