import { z } from "zod";
import { cleanText } from "../../core/util/text.ts";

/** A snowflake: a decimal number that grows with time, across all of Discord. */
export const snowflake = z.string().regex(/^\d+$/);
export const withId = z.object({ id: snowflake });

export const userSchema = withId.extend({
  username: z.string(),
  global_name: z.string().nullish(),
  bot: z.boolean().optional(),
});
export type User = z.output<typeof userSchema>;

export const channelSchema = withId.extend({
  type: z.int(),
  parent_id: snowflake.nullish(),
  last_message_id: snowflake.nullish(),
});
export type DiscordChannel = z.output<typeof channelSchema>;

const content = z.object({
  content: z.string(),
  embeds: z.array(z.looseObject({ title: z.string().optional() })).default([]),
  attachments: z.array(withId.extend({ filename: z.string(), content_type: z.string().optional(), url: z.url() })),
});
export type Content = z.output<typeof content>;

export const messageSchema = withId.extend({
  ...content.shape,
  channel_id: snowflake,
  type: z.int(),
  author: userSchema,
  webhook_id: snowflake.optional(),
  timestamp: z.coerce.date(),
  mention_roles: z.array(snowflake),
  /** What a forwarded message said. */
  message_snapshots: z
    .array(z.object({ message: content }))
    .default([])
    .catch([]),
  referenced_message: withId.extend({ ...content.shape, author: withId }).nullish(),
});
export type DiscordMessage = z.output<typeof messageSchema>;

const press = withId.extend({
  /** It goes into the path of the answer. */
  token: z.string().transform(cleanText),
  channel: channelSchema,
  message: withId,
  data: z.object({ custom_id: z.string() }),
});

/** Who pressed is `member.user` in a server, and `user` in a direct chat. */
export const pressSchema = z.union([
  press.extend({ user: userSchema }),
  press.extend({ member: z.object({ user: userSchema }) }).transform((rest) => ({ ...rest, user: rest.member.user })),
]);
export type ButtonPress = z.output<typeof pressSchema>;

export const readySchema = z.object({ user: withId, guilds: z.array(withId) });
