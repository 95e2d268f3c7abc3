import { statSync } from "node:fs";
import { z } from "zod";
import { codeBlock, inlineCode, literal } from "../../../core/chat/markdown.ts";
import type { Command } from "../../../core/commands/command.ts";
import { type ConfigOf, filePath, text } from "../../../core/config/fields.ts";
import { defineFeature } from "../../../core/features/feature.ts";
import type { Runtime } from "../../../core/runtime/runtime.ts";
import { defineTool } from "../../../core/tools/tool.ts";
import { clip } from "../../../core/util/text.ts";
import type { AgentContribution } from "../../contribution.ts";
import { findSkill, listSkills, type SkillPlaces } from "./list.ts";
import { skillRoutes } from "./routes.ts";
import { LOAD_SKILL, readSkillFile } from "./skill.ts";

const LONGEST_SHOWN = 6000;

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

const skillSections = {
  skills: z
    .strictObject({
      folders: z
        .array(filePath)
        .superRefine((folders, context) => {
          for (const path of folders)
            if (!isFolder(path)) context.addIssue(`${path} is not a folder. Create it, or correct the path.`);
        })
        .default([])
        .describe("Folders of your own skills, each a NAME/SKILL.md"),
    })
    .prefault({}),
};

export const skillsFeature = defineFeature({ config: skillSections, helpGroup: "agent", open });

function open(
  runtime: Runtime,
  config: ConfigOf<typeof skillSections>,
  { plugins }: Pick<SkillPlaces, "plugins">,
): AgentContribution {
  const places = { runtime, folders: config.skills.folders, plugins };
  return {
    tools: [loadSkill(places)],
    commands: [skillsCommand(places)],
    routes: (server) => skillRoutes(server, places, runtime.redact),
    hooks: {
      async briefing(run) {
        if (!run.toolNamed(LOAD_SKILL)) return undefined;
        const { skills } = await listSkills(places);
        const lines = skills.map(({ name, description }) => `- ${name}: ${description}`);
        return runtime.redact([`Skills. When one fits, read it with ${LOAD_SKILL} first:`, ...lines].join("\n"));
      },
    },
  };
}

const loadSkill = (places: SkillPlaces) =>
  defineTool({
    name: LOAD_SKILL,
    description: "Read a skill's instructions, or another of its files. A skill grants no tool and no approval.",
    effect: "read",
    guidance: true,
    parameters: z.strictObject({ name: text, file: text.optional() }),
    async run({ name, file }) {
      const skill = await findSkill(places, name);
      const others = file ? [] : await skill.files();
      const content = file ? await readSkillFile(skill, file) : skill.body;
      await skill.onLoad?.();
      const listing = others.length > 0 ? `\n\nIts other files: ${others.join(", ")}` : "";
      return { status: "ok", evidence: { text: content + listing, query: `skill ${name} ${file ?? ""}`.trim() } };
    },
  });

const skillsCommand = (places: SkillPlaces): Command => ({
  name: "skills",
  usage: "[NAME]",
  summary: (t) => t("list the agent's skills, or show one", "列出智能体的技能，或查看其中一个"),
  role: "viewer",
  async run({ tx, args, actor }) {
    // Embedded mode has one connection, and this transaction holds it.
    const { skills, problems } = await listSkills({ ...places, runtime: { ...places.runtime, db: tx } });
    const named = skills.find(({ name }) => name === args.toLowerCase());
    if (named) return codeBlock(clip(named.body, LONGEST_SHOWN));
    const lines = skills.map(({ name, description }) => `- ${inlineCode(name)} ${literal(clip(description, 100))}`);
    const warnings = actor.role === "admin" ? problems.map((problem) => `⚠️ ${literal(problem)}`) : [];
    return (t) =>
      [
        lines.join("\n"),
        ...warnings,
        t("Send `/skills NAME` with one of these to read it.", "发送 `/skills 名称` 查看其中一个。"),
      ].join("\n\n");
  },
});
