import { z } from "zod";
import { describeError } from "../../../core/util/errors.ts";
import { parseJson } from "../../../core/util/json.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import type { Matcher } from "../../labels/matchers.ts";
import { fetchFrom, MAX_REPLY_MIB, readReply } from "../http.ts";
import type { ReadContext } from "../settings.ts";
import type { Alertmanager } from "./settings.ts";

const matcherReply = z
  .object({ name: z.string(), value: z.string(), isRegex: z.boolean(), isEqual: z.boolean().default(true) })
  .transform(({ name, value, isRegex, isEqual }): Matcher => {
    if (isRegex) return { name, value, operator: isEqual ? "=~" : "!~" };
    return { name, value, operator: isEqual ? "=" : "!=" };
  });

const silenceReply = z.object({
  id: z.string(),
  status: z.object({ state: z.string() }),
  matchers: z.array(matcherReply),
  startsAt: z.string(),
  endsAt: z.string(),
  createdBy: z.string(),
  comment: z.string(),
});

const alertReply = z.object({
  labels: z.record(z.string(), z.string()),
  startsAt: z.string(),
  status: z.object({ state: z.string() }),
});

export type RemoteSilence = z.output<typeof silenceReply>;

export const hasExpired = ({ status }: RemoteSilence): boolean => status.state === "expired";

/** Each call throws an error that names the cause, and never the credentials. */
export function alertmanagerClient(
  source: Alertmanager,
  { signal, redact }: Pick<ReadContext, "redact"> & Partial<ReadContext>,
) {
  const name = `Alertmanager "${source.id}"`;

  async function ask<Reply>(method: string, path: string, shape: z.ZodType<Reply>, json?: unknown): Promise<Reply> {
    const { status, body } = await readReply(source.timeout, signal, (within) =>
      fetchFrom(source, `/api/v2/${path}`, { method, json, signal: within }),
    ).catch((error) => {
      throw new Error(`${name} did not answer: ${describeError(error)}`);
    });
    if (body === undefined) throw new Error(`${name} answered with over ${MAX_REPLY_MIB} MiB`);
    const reply = shape.safeParse(parseJson(body));
    if (status === 200 && reply.success) return reply.data;
    throw new Error(
      `${name} answered HTTP ${status}: ${/^\s*</.test(body) ? "an HTML page" : clip(oneLine(redact(body)), 200)}`,
    );
  }

  return {
    alerts: () => ask("GET", "alerts", z.array(alertReply)),
    /** Its API calls the time of its start `uptime`. */
    startedAt: async () => (await ask("GET", "status", z.object({ uptime: z.coerce.date() }))).uptime,
    silences: () => ask("GET", "silences", z.array(silenceReply)),
    expire: (id: string) => ask("DELETE", `silence/${encodeURIComponent(id)}`, z.unknown()),
    /** With an `id`, it replaces that silence. */
    save: ({ matchers, ...silence }: Omit<RemoteSilence, "id" | "status"> & { id?: string }) =>
      ask("POST", "silences", z.object({ silenceID: z.string() }), {
        ...silence,
        matchers: matchers.map(({ name, operator, value }) => ({
          name,
          value,
          isRegex: operator.endsWith("~"),
          isEqual: !operator.startsWith("!"),
        })),
      }),
  };
}

export type AlertmanagerClient = ReturnType<typeof alertmanagerClient>;
