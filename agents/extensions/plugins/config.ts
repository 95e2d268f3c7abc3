import { z } from "zod";
import { type ConfigOf, filePath, tablesOf, text } from "../../../core/config/fields.ts";
import { variableKeys } from "../../toolbox/variables.ts";
import type { McpConfig } from "../../tools/mcp/config.ts";
import { isRemoteIndex, parseGitUrl } from "./address.ts";

const marketplaceSchema = z
  .strictObject({
    url: text
      .refine(
        (url) => isRemoteIndex(url) || parseGitUrl(url),
        "must be a git URL with no password in it, or the URL of a .json file",
      )
      .optional()
      .describe("A git repository that has .claude-plugin/marketplace.json, or the URL of such a file"),
    folder: filePath.optional().describe("A folder that has .claude-plugin/marketplace.json"),
  })
  .refine(({ url, folder }) => (url === undefined) !== (folder === undefined), "set either url or folder");

export type MarketplaceSettings = z.output<typeof marketplaceSchema>;

/** What a plugin cannot decide for itself. */
export const pluginSchema = z.strictObject({
  read_tools: z.array(text).default([]).describe("Names or globs of its MCP servers' tools that change nothing"),
  ...variableKeys,
});

export const pluginSections = { marketplaces: tablesOf(marketplaceSchema), plugins: tablesOf(pluginSchema) };

export type PluginsConfig = ConfigOf<typeof pluginSections> & McpConfig & { server: { data_dir: string } };
