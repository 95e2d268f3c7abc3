import { and, eq } from "drizzle-orm";
import { literal } from "../../core/chat/markdown.ts";
import { theRow } from "../../core/db/rows.ts";
import { files } from "../../core/files/tables.ts";
import { type Destination, post } from "../../core/outbox/post.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { audienceOf, headed } from "../../core/sessions/audience.ts";
import { type Session, sessionById } from "../../core/sessions/sessions.ts";
import { inbox } from "../../core/sessions/tables.ts";
import type { Chart } from "../../core/tools/signs.ts";
import { LANGUAGES } from "../../core/util/language.ts";
import type { ChartView } from "./layout.ts";
import { renderChart } from "./render.ts";

/** Posts it to each of the session's chats in that chat's language. False when there is none. */
export async function postChart(
  runtime: Runtime,
  sessionId: string,
  chart: Chart,
  view: Omit<ChartView, "language">,
): Promise<boolean> {
  const { session, chats } = await transact(runtime, async (tx) => {
    const own = await sessionById(tx, sessionId);
    const session = own.parentId ? await sessionById(tx, own.parentId) : own;
    const asker = (await askerOf(tx, own)) ?? (await askerOf(tx, session));
    return { session, chats: [...(asker ? [asker] : []), ...(await audienceOf(tx, session, asker))] };
  });
  // Once drawn, a secret is beyond the outbox's masking.
  const masked = runtime.redact(chart);
  const marks = view.marks?.map(({ at, label }) => ({ at, label: runtime.redact(label) }));
  for (const language of LANGUAGES) {
    const to = chats.filter(({ channel }) => (runtime.directory.channels.get(channel)?.language ?? "en") === language);
    if (to.length === 0) continue;
    const content = await renderChart(masked, { ...view, marks, language });
    await transact(runtime, async (tx) => {
      const file = { name: "chart.png", mediaType: "image/png", content, createdAt: tx.now };
      const { id: fileId } = theRow(await tx.insert(files).values(file).returning({ id: files.id }));
      const alt = masked.title[language];
      await post(tx, {
        to,
        kind: "notice",
        say: headed(session, { text: literal(alt), image: { fileId, alt } }),
        sessionId: session.id,
      });
    });
  }
  return chats.length > 0;
}

/** Where the input that the session is working on came from. */
async function askerOf(tx: Tx, { id, doneSeq }: Session): Promise<Destination | undefined> {
  const [entry] = await tx
    .select()
    .from(inbox)
    .where(and(eq(inbox.sessionId, id), eq(inbox.seq, doneSeq + 1)));
  if (entry?.input.kind !== "message") return undefined;
  // Not as a reply, which a client would take for the answer.
  const { ref: _ref, ...address } = entry.input.origin;
  return address;
}
