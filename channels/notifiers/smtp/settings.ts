import { z } from "zod";
import { filePath, secret, text } from "../../../core/config/fields.ts";
import { bothOrNeither } from "../kit/credentials.ts";
import { notifierKeys } from "../kit/service.ts";

/** One mailbox, with none of the characters that would start another or a header. */
export const MAILBOX = /^[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z\d][a-z\d.-]{0,188}$/i;

export const smtpSettings = z
  .strictObject({
    type: z.literal("smtp"),
    ...notifierKeys,
    host: text
      .regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, "must be a host name, without a scheme or a port")
      .describe("The mail server"),
    port: z.int().min(1).max(65_535).optional().describe("Default: 587, 465 with implicit TLS, and 25 with none"),
    tls: z.enum(["starttls", "implicit", "none"]).optional().describe("Default: implicit on port 465, else starttls"),
    ca_file: filePath.optional().describe("The certificate of a private authority that signed the server's"),
    username: text.optional().describe("With password, for a server that asks for them"),
    password: secret(text).optional(),
    from: text
      .regex(MAILBOX, "must be one address, such as oncall@example.com; a name goes in from_name")
      .describe("The sender's address"),
    from_name: text.default("Dutyroom").describe("The sender's name"),
  })
  .superRefine(bothOrNeither)
  .refine(({ tls, password }) => tls !== "none" || password === undefined, {
    path: ["tls"],
    error: 'is "none", which would send the password in the clear. Remove it, or the password.',
  });

export type SmtpSettings = z.output<typeof smtpSettings>;
