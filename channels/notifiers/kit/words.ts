import type { Summons } from "../../../core/chat/notifier.ts";
import { inLanguage } from "../../../core/util/language.ts";
import { oneLine } from "../../../core/util/text.ts";

export const acknowledgeLabel = ({ language }: Summons): string => inLanguage(language)("Acknowledge", "认领");

/** Push services refuse an empty message, or show a word of their own for it. */
export const bodyOf = ({ title, text }: Summons): string => text.trim() || title;

/** The title for a voice, which would read a code as one large number. */
export const spokenTitle = ({ title, code }: Summons): string =>
  oneLine(code ? title.replaceAll(code, [...code].join(", ")) : title);
