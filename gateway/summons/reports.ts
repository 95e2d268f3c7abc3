import { and, eq } from "drizzle-orm";
import { z } from "zod";
import type { Report } from "../../core/chat/notifier.ts";
import { attempts } from "../../core/outbox/tables.ts";
import type { Tx } from "../../core/runtime/runtime.ts";
import { cleanText } from "../../core/util/text.ts";
import { type Admitting, acknowledge } from "./acknowledge.ts";
import { storeOutcome } from "./outcomes.ts";
import { takeReply } from "./replies.ts";

/** A notifier speaks only for what it was given itself. Word of anything else is dropped. */
export async function takeReport(tx: Tx, gateway: Admitting, channel: string, report: Report) {
  if (report.kind === "reply") return takeReply(tx, gateway, { channel, address: cleanText(report.from) }, report.text);
  if ("id" in report && !z.uuid().safeParse(report.id).success) return undefined;
  const isNamed = "id" in report ? eq(attempts.id, report.id) : eq(attempts.ref, cleanText(report.ref));
  const [attempt] = await tx
    .select()
    .from(attempts)
    .where(and(eq(attempts.channel, channel), isNamed));
  if (!attempt) return undefined;
  await storeOutcome(tx, attempt, report);
  return report.kind === "acknowledged" ? acknowledge(tx, gateway, attempt) : undefined;
}
