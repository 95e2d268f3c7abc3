import { z } from "zod";
import { baseUrl, secret, text } from "../../../core/config/fields.ts";
import { bothOrNeither } from "../kit/credentials.ts";
import { httpKeys } from "../kit/service.ts";

export const barkSettings = z
  .strictObject({
    type: z.literal("bark"),
    ...httpKeys,
    url: baseUrl.default("https://api.day.app").describe("The server, without a device's key"),
    username: text.optional().describe("With password, for a server that asks for them"),
    password: secret(text).optional(),
    volume: z.int().min(0).max(10).default(10).describe("How loud a critical page is, whatever the phone's own volume"),
    sound: text.optional().describe("The sound of a critical page; default: the app's"),
  })
  .superRefine(bothOrNeither);

export type BarkSettings = z.output<typeof barkSettings>;
