import { useSyncExternalStore } from "react";

interface Preferences {
  language: "en" | "zh";
  theme: "system" | "light" | "dark";
  checklist: "shown" | "hidden";
}

const pick = <T extends string>(key: string, choices: T[], fallback: T): T =>
  choices.find((choice) => choice === localStorage.getItem(`dutyroom.${key}`)) ?? fallback;

let current: Preferences = {
  language: pick("language", ["en", "zh"], navigator.language.startsWith("zh") ? "zh" : "en"),
  theme: pick("theme", ["light", "dark"], "system"),
  checklist: pick("checklist", ["hidden"], "shown"),
};
const changes = new EventTarget();

/** Both wordings stand side by side, as on the server. Call it while rendering, never when a module loads. */
export const t = (english: string, chinese: string): string => (current.language === "zh" ? chinese : english);

export const locale = (): string => t(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");

export function prefer(change: Partial<Preferences> = {}): void {
  current = { ...current, ...change };
  for (const [key, value] of Object.entries(change)) localStorage.setItem(`dutyroom.${key}`, value);
  document.documentElement.lang = locale();
  document.documentElement.dataset.theme = current.theme;
  changes.dispatchEvent(new Event("change"));
}

function subscribe(onChange: () => void) {
  changes.addEventListener("change", onChange);
  return () => changes.removeEventListener("change", onChange);
}

export const usePreferences = (): Preferences => useSyncExternalStore(subscribe, () => current);
