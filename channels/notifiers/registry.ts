import { z } from "zod";
import type { Notifier, NotifierHost, NotifierTraits } from "../../core/chat/notifier.ts";
import { aliyun } from "./aliyun/service.ts";
import { bark } from "./bark/service.ts";
import type { Service } from "./kit/service.ts";
import { ntfy } from "./ntfy/service.ts";
import { pushover } from "./pushover/service.ts";
import { smtp } from "./smtp/service.ts";
import { twilio } from "./twilio/service.ts";

const SERVICES = [twilio, aliyun, smtp, ntfy, pushover, bark];

type Schema = (typeof SERVICES)[number]["settings"];

/** One `[notifiers.*]` table. */
export const notifierSchema = z.discriminatedUnion(
  "type",
  SERVICES.map(({ settings }) => settings) as [Schema, ...Schema[]],
);

export type NotifierSettings = z.output<typeof notifierSchema>;

function serviceOf({ type }: NotifierSettings): Service {
  const service = SERVICES.find(({ settings }) => settings.shape.type.value === type);
  if (!service) throw new Error(`There is no notifier type "${type}".`);
  return service;
}

export const traitsOf = (settings: NotifierSettings): NotifierTraits => serviceOf(settings).traits(settings);

/** Nothing touches the network until the notifier is used. */
export async function openNotifier(settings: NotifierSettings, host: NotifierHost): Promise<Notifier> {
  return (await serviceOf(settings).load()).open(settings, host);
}
