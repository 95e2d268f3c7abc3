import type { Summons } from "../../../core/chat/notifier.ts";
import { inLanguage } from "../../../core/util/language.ts";

export const acknowledgeLabel = ({ language }: Summons): string => inLanguage(language)("Acknowledge", "确认");

/** Push services refuse an empty message, or show a word of their own for it. */
export const bodyOf = ({ title, text }: Summons): string => text.trim() || title;
