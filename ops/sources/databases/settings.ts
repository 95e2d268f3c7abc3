import { z } from "zod";
import { duration, secret, text } from "../../../core/config/fields.ts";
import { sourceFields } from "../../clients/settings.ts";

export const storeUrl = (...schemes: string[]) =>
  secret(
    z.url({
      protocol: new RegExp(`^(${schemes.join("|")})$`),
      error: `must be a URL that starts with ${schemes[0]}://, with any @, / or # in its password percent-encoded`,
    }),
  );

/** The keys that databases and caches share. */
export const storeFields = {
  service: text.optional().describe("Its name in alerts and in the call graph. Default: the source's id"),
  timeout: duration.prefault("5s").describe("How long one check may take"),
  ...sourceFields,
};

export type StoreSettings = z.output<z.ZodObject<typeof storeFields>>;

const questions = (url: z.ZodType<string, string>) =>
  z.strictObject({
    viewer_url: url.optional().describe("An account that may read only what every viewer may"),
    operator_url: url.optional().describe("The account for an operator who asks in private"),
    admin_url: url.optional().describe("The account for an admin who asks in private"),
    max_rows: z.int().min(1).max(1000).default(50).describe("The most rows in one answer"),
    timeout: duration.prefault("15s").describe("How long one statement may take"),
    glossary: z.record(text, text).default({}).describe("What the team's terms mean in this database"),
  });

export type QuestionSettings = z.output<ReturnType<typeof questions>>;

const database = <Type extends string>(type: Type, url: z.ZodType<string, string>) =>
  z.strictObject({
    type: z.literal(type),
    url: url.describe("The address and account for diagnosis"),
    questions: questions(url).optional().describe("Lets agents answer questions about the data with SQL"),
    ...storeFields,
  });

export const databaseSettings = z.discriminatedUnion("type", [
  database("postgres", storeUrl("postgres", "postgresql")),
  database("mysql", storeUrl("mysql", "mariadb")),
]);

export type DatabaseSettings = z.output<typeof databaseSettings>;
