import { sql } from "drizzle-orm";
import { z } from "zod";
import type { Account } from "../../core/chat/directory.ts";
import { splitAtColon } from "../../core/chat/targets.ts";
import { pageSize, plainText } from "../../core/http/routes.ts";
import type { accounts } from "../../core/people/tables.ts";
import type { accessRequests } from "./tables.ts";

export const byAccount = z.object({ channel: plainText.min(1), user: plainText.min(1) });

/** For a list ordered by channel and user. */
export const accountPaging = z.object({
  limit: pageSize,
  cursor: plainText.regex(/^[^:]+:./s, "must be the `next` of the page before").optional(),
});

export const cursorOf = ({ channel, user }: Account) => `${channel}:${user}`;

export function after(table: typeof accounts | typeof accessRequests, cursor = "") {
  const [channel, user] = splitAtColon(cursor) ?? [];
  return channel ? sql`(${table.channel}, ${table.user}) > (${channel}, ${user})` : undefined;
}
