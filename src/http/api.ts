import type { FastifyContextConfig } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Crew } from "../../agents/crew.ts";
import type { Actor, Role } from "../../core/chat/roles.ts";
import type { Runtime } from "../../core/runtime/runtime.ts";
import { cleanText } from "../../core/util/text.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Config } from "../config.ts";
import type { Health } from "../health/health.ts";
import type { Keys } from "../keys/keys.ts";
import type { Metrics } from "../monitoring/metrics.ts";
import type { SignIns } from "../sign-in/sign-ins.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The least role that may call the route. Default: admin, so a route is closed until it says otherwise. */
    role?: Role | "public";
  }
  interface FastifyRequest {
    /** Set on every route that is not public. */
    actor: Actor;
  }
}

export interface Services {
  runtime: Runtime;
  config: Config;
  gateway: Gateway;
  crew: Crew;
  keys: Keys;
  signIns: SignIns;
  metrics: Metrics;
  health(): Promise<Health>;
}

export type Routes = FastifyPluginAsyncZod<Services>;

export const roleOf = (config?: Pick<FastifyContextConfig, "role">): Role | "public" => config?.role ?? "admin";

/** The `config` of a route that these roles may call. */
export const viewer = { role: "viewer" } as const;
export const operator = { role: "operator" } as const;

/** Text that the database can hold. */
export const plainText = z.string().overwrite(cleanText);

export const dateOrTime = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a date or a time, such as 2026-03-01T09:00:00Z")
  .transform((text) => new Date(text));

export const byName = z.object({ id: z.string() });

export const pageSize = z.coerce.number().int().min(1).max(1000).default(100);

/** For a list ordered by a number, newest first. */
export const paging = z.object({
  limit: pageSize,
  cursor: z.coerce
    .number()
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .optional(),
});

export const byUuid = z.object({ id: z.uuid("must be an id as the list route gives it") });

export function page<Row, Item>(rows: Row[], limit: number, cursorOf: (row: Row) => unknown, show: (row: Row) => Item) {
  const last = rows[limit - 1];
  return { items: rows.map(show), next: last === undefined ? null : String(cursorOf(last)) };
}

/** The answer of a list route. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe("The cursor of the next page") });

/** A list that is short enough to have one page. */
export const whole = <Item>(items: Item[]) => ({ items, next: null });

/** The `response` of a route that answers with nothing. */
export const noContent = { 204: z.undefined().describe("Done") };

/** The `response` of a route that writes its own body, such as a file or a stream. */
export const answerIn = (mediaType: string) => ({ 200: { content: { [mediaType]: { schema: z.unknown() } } } });
