import { z } from "zod";
import { baseUrl, duration, filePath, httpUrl, tablesOf, text } from "../../../core/config/fields.ts";
import { headerTable, startupWait } from "../mcp/config.ts";

const apiSchema = z
  .strictObject({
    document_file: filePath.optional().describe("The OpenAPI document, as JSON or YAML"),
    document_url: httpUrl.optional().describe("Where to fetch the document instead"),
    base_url: baseUrl
      .refine((url) => !/[?#]|\/\/[^/]*@/.test(url), "must have no query or password; put credentials under headers")
      .describe("Where every request goes; the document's own servers are ignored"),
    operations: z.array(text).min(1).describe('Operation ids or "METHOD /path"; only these become tools'),
    headers: headerTable,
    timeout: duration.prefault("30s").describe("When a request is given up"),
    startup_wait: startupWait,
  })
  .refine((api) => !api.document_file !== !api.document_url, {
    path: ["document_file"],
    error: "set either document_file or document_url",
  });

export type ApiSettings = z.output<typeof apiSchema>;

export const openApiSections = { apis: tablesOf(apiSchema) };
