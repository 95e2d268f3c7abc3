import { z } from "zod";
import { readBody, readEach } from "../../alerts/senders/body.ts";
import { timeOf, words } from "../../alerts/senders/fields.ts";
import { exactId, fieldMapping, mapFields, membersOf } from "../../alerts/senders/mapping.ts";
import { hubSignatureProof } from "../../alerts/senders/proof.ts";
import { CHANGE_KINDS, CHANGE_STATUSES } from "../tables.ts";
import { type Change, type ChangeSender, changeSourceKeys, statusOf } from "./sender.ts";

export const genericSettings = z.strictObject({
  type: z.literal("generic"),
  ...changeSourceKeys,
  kind: z.enum(CHANGE_KINDS).default("deploy").describe("For a change that does not say"),
  fields: fieldMapping({
    changes: ["changes"],
    id: ["id"],
    kind: ["kind"],
    service: ["service", "app"],
    name: ["flag.key", "flag", "key", "name"],
    environment: ["environment", "env"],
    version: ["version", "revision"],
    summary: ["summary", "title", "message"],
    author: ["author", "user"],
    status: ["status"],
    url: ["url", "link"],
    at: ["at", "timestamp", "time"],
  }),
});

const mapped = z
  .object({
    id: exactId.pipe(words),
    kind: words.transform((kind) => kind?.toLowerCase()).pipe(z.enum(CHANGE_KINDS).optional()),
    service: words,
    // Bodies use these common keys for other things too.
    name: words.catch(undefined),
    environment: words,
    version: words,
    summary: words,
    author: words,
    status: words.transform((word) => statusOf(word ?? "succeeded")).pipe(z.enum(CHANGE_STATUSES)),
    url: words,
    at: words
      .refine((at) => !at || timeOf(at), "must be Unix time or have a zone, as in 2026-03-01T09:30:00+08:00")
      .transform((at) => timeOf(at)),
  })
  .refine(
    ({ service, name, summary }) => service ?? name ?? summary,
    "It needs a service or a summary. Send one, or set fields.",
  );

export const generic: ChangeSender<z.output<typeof genericSettings>> = {
  authenticate: hubSignatureProof,
  async parse({ body }, { fields, kind }) {
    const [changes, unread] = await readEach(membersOf(readBody(body), fields.changes), (sent): Change => {
      const change = mapped.parse(mapFields(sent, fields));
      return { ...change, kind: change.kind ?? kind };
    });
    return { changes, unread };
  },
};
