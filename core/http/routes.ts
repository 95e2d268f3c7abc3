import type { FastifyContextConfig, FastifySchema } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Actor, Role } from "../chat/roles.ts";
import { cleanText } from "../util/text.ts";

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

/** What routes are added to. It checks requests and answers against their zod schemas. */
export type Server = Parameters<FastifyPluginAsyncZod>[0];

export const roleOf = (config?: Pick<FastifyContextConfig, "role">): Role | "public" => config?.role ?? "admin";

/** Makes the options of the routes that /openapi.json lists under one heading, by the least role that may call each. */
export function routesAbout(heading: string) {
  const forRole =
    (role: Role | "public") =>
    <Schema extends FastifySchema>(summary: string, schema?: Schema) => ({
      config: { role },
      schema: Object.assign({ summary, tags: [heading] }, schema),
    });
  return {
    forAnyone: forRole("public"),
    forViewers: forRole("viewer"),
    forOperators: forRole("operator"),
    forAdmins: forRole("admin"),
  };
}

/** Text that the database can hold. */
export const plainText = z.string().overwrite(cleanText);

export const dateOrTime = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a date or a time, such as 2026-03-01T09:00:00Z")
  .transform((text) => new Date(text));

export const byName = z.object({ id: z.string() });

/** The number of a row, as a path or a query writes it. */
export const rowId = z.coerce
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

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

/** A full page says where the next one begins. The route's schema drops the fields that it does not name. */
export function page<Item>(items: Item[], limit: number, cursorOf: (item: Item) => unknown) {
  const last = items[limit - 1];
  return { items, next: last === undefined ? null : String(cursorOf(last)) };
}

/** The same for rows that must be reshaped to be shown. */
export const mappedPage = <Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => unknown,
  show: (row: Row) => Item,
) => ({ ...page(rows, limit, cursorOf), items: rows.map(show) });

/** The answer of a list route. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe("The cursor of the next page") });

/** A list that is short enough to have one page. */
export const whole = <Item>(items: Item[]) => ({ items, next: null });

/** The `response` of a route that answers with nothing. */
export const noContent = { 204: z.undefined().describe("Done") };

/** The `response` of a route that writes its own body, such as a file or a stream. */
export const answerIn = (mediaType: string) => ({ 200: { content: { [mediaType]: { schema: z.unknown() } } } });
