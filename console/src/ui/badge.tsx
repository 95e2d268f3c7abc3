import type { ReactNode } from "react";
import { t } from "../preferences.ts";

const TONES = {
  neutral: "bg-raised text-muted",
  accent: "bg-accent/10 text-accent",
  danger: "bg-danger/10 text-danger",
  warning: "bg-warning/10 text-warning",
  success: "bg-success/10 text-success",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={`inline-block rounded px-1.5 py-0.5 text-xs font-medium whitespace-nowrap ${TONES[tone]}`}>
      {children}
    </span>
  );
}

/** A badge for each value of an enumeration: `const Status = badgesFor({ open: ["danger", "Open", "未处理"] })`. */
export const badgesFor =
  <Value extends string>(looks: Record<Value, [tone: Tone, english: string, chinese: string]>) =>
  ({ of }: { of: Value }) => {
    const [tone, english, chinese] = looks[of] ?? ["neutral", of, of];
    return <Badge tone={tone}>{t(english, chinese)}</Badge>;
  };
