import { hasRole } from "../../../core/chat/roles.ts";
import type { ToolContext } from "../../../core/tools/tool.ts";
import type { QuestionSettings } from "./settings.ts";

type Choice = { url: string; role: string; note: string } | { refusal: string };

/** The widest account that the asker's role allows. Where others may read the answer, that is the viewer's. */
export function accountFor(questions: QuestionSettings, { actor, isPrivate }: ToolContext): Choice {
  const allowed = (["admin", "operator", "viewer"] as const).flatMap((role) => {
    const url = questions[`${role}_url`];
    return url && hasRole(actor.role, role) ? { url, role } : [];
  });
  const [widest] = allowed;
  if (!widest) return { refusal: `No database account is set for the role ${actor.role}.` };
  const chosen = isPrivate ? widest : allowed.find(({ role }) => role === "viewer");
  if (!chosen) return { refusal: "Others can read this conversation. Ask in a direct message." };
  return { ...chosen, note: chosen === widest ? "" : " (a direct message gets more)" };
}
