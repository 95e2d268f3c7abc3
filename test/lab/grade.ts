import type { SignKind } from "../../core/tools/signs.ts";
import type { WebhookBody } from "../support/webhook-receiver.ts";

/** How a model may put each kind. */
const WORDS = {
  cpu: /\bcpu\b/i,
  memory: /memory|\bleak|\bOOM\b/i,
  gc: /\bGCs?\b|garbage.collect/i,
  disk: /\bdisk|file ?system|\bvolume|no space|ENOSPC/i,
  deploy: /deploy|release|rollout/i,
  canary: /canary/i,
  latency: /latency|\bslow/i,
  errors: /error|\bfail|\b5(xx|00)\b/i,
  db_connections: /connections|too many clients/i,
  db_locks: /\b(b?lock(s|ed|ing)?)\b/i,
  cache_memory: /memory|\bOOM\b/i,
  certificate: /certificate/i,
  down: /\bdown\b|\bdead\b|unreachable|refus|not listening/i,
} satisfies Partial<Record<SignKind, RegExp>>;

const NO_CAUSE = /inconclusive|false (alarm|positive)|no (\w+ )?(cause|fault)|nothing is wrong/i;

export type LabKind = keyof typeof WORDS;

/** Undefined for a false alarm. */
export type Truth = { culprit: string; kind: LabKind } | undefined;

const fieldOf = ({ card }: WebhookBody, label: string) => card?.fields?.find((field) => field.label === label)?.value;

export const claimOf = (message: WebhookBody) => ({
  culprit: fieldOf(message, "Likely cause"),
  kind: fieldOf(message, "Kind")?.replaceAll(" ", "_"),
  confidence: fieldOf(message, "Confidence"),
});

/** A playbook's findings state their cause on a card, and a model's are prose. */
export const isFromModel = (message: WebhookBody) => message.kind === "findings" && !claimOf(message).culprit;

export function cardIsRight(message: WebhookBody, truth: Truth): boolean {
  const { culprit, kind } = claimOf(message);
  return truth ? culprit === truth.culprit && kind === truth.kind : culprit === "inconclusive";
}

/** For a fault inside the alerting service that nobody has explained yet: a lead is fine, and certainty is not. */
export function cardIsUnsure(message: WebhookBody): boolean {
  const { kind, confidence } = claimOf(message);
  return kind !== "known_cause" && (confidence === "low" || confidence === "medium");
}

/** The first sentence, past any line that is only a heading. */
function leadOf(markdown: string): string {
  const isHeading = (line: string) =>
    /^(#+ .*|\W*(#\d+\W*)?(findings|summary|(likely |root )?cause)\W*(#\d+\W*)?)$/i.test(line);
  const line = markdown.split("\n").find((text) => text.trim() && !isHeading(text)) ?? "";
  return line.split(/(?<=[.!?])\s/)[0] ?? "";
}

/** Whether the first sentence has the kind, and names the culprit before any other of `suspects`. */
export function leadIsRight({ text }: WebhookBody, truth: Truth, suspects: string[]): boolean {
  const lead = leadOf(text);
  if (NO_CAUSE.test(lead) || !truth) return NO_CAUSE.test(lead) && !truth;
  const named = lead
    .toLowerCase()
    .split(/[^a-z]+/)
    .find((word) => suspects.includes(word));
  return named === truth.culprit && WORDS[truth.kind].test(lead);
}
