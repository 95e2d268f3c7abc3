import { z } from "zod";
import type { Notifier, NotifierHost, NotifierTraits } from "../../../core/chat/notifier.ts";
import { httpUrl, secret } from "../../../core/config/fields.ts";
import { LANGUAGES } from "../../../core/util/language.ts";

/** The keys of every `[notifiers.*]` table. */
export const notifierKeys = {
  language: z.enum(LANGUAGES).default("en").describe("Language of what is written and said"),
};

/** The keys of a service that is reached over HTTP. */
export const httpKeys = {
  ...notifierKeys,
  proxy: secret(httpUrl).optional().describe("HTTP proxy for every connection to the service"),
};

/** What is known of a service before any notifier of it is opened. */
export interface Service<Schema extends z.ZodType = z.ZodType> {
  /** Its `[notifiers.*]` table. */
  settings: Schema;
  traits(settings: z.output<Schema>): NotifierTraits;
  /** Its code and its libraries, which load only when a notifier of its type is opened. */
  load(): Promise<{ open(settings: z.output<Schema>, host: NotifierHost): Notifier }>;
}

export const defineService = <Schema extends z.ZodType>(service: Service<Schema>) => service;

/** Makes `NotifierTraits.problemWithAddress`. */
export const addressRule = (form: RegExp, remedy: string) => (address: string) =>
  form.test(address) ? undefined : remedy;

export const PHONE_NUMBER = /^\+[1-9]\d{6,14}$/;
