import type { z } from "zod";
import type { Channel, ChannelHost } from "../../core/chat/channel.ts";
import type { ChannelSettings } from "../../core/chat/channel-settings.ts";

/** What is known of a platform before any channel of it is opened. */
export interface Platform<Schema extends z.ZodType<ChannelSettings> = z.ZodType<ChannelSettings>> {
  /** Its `[channels.*]` table. */
  settings: Schema;
  /** What `dutyroom init` asks for: the keys of the default mode that are no secret, under the platform's names. */
  asks?: Record<string, [label: string, schema: z.ZodType<string>]>;
  /** The secrets that the platform gives out, each with the variable that `dutyroom init` names for it. */
  variables?: Record<string, string>;
  /** The secret that `dutyroom init` makes up, where the platform is told ours. */
  madeSecret?: string;
  /** Its code and its SDK, which load only when a channel of its type is opened. */
  load(): Promise<{ open(settings: z.output<Schema>, host: ChannelHost): Channel | Promise<Channel> }>;
}

export const definePlatform = <Schema extends z.ZodType<ChannelSettings>>(platform: Platform<Schema>) => platform;
