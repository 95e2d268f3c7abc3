import { z } from "zod";
import { listOf, routesAbout, type Server } from "../../../core/http/routes.ts";
import type { Redactor } from "../../../core/redact/redact.ts";
import { findSkill, listSkills, type SkillPlaces } from "./list.ts";
import { readSkillFile } from "./skill.ts";

const { forViewers } = routesAbout("Skills");
const params = z.object({ name: z.string() });
const skill = z.object({ name: z.string(), description: z.string(), origin: z.string() });

export function skillRoutes(server: Server, places: SkillPlaces, redact: Redactor["redact"]): void {
  server.get(
    "/api/skills",
    forViewers("List the skills that agents are offered", {
      response: {
        200: listOf(skill).extend({ problems: z.array(z.string()).describe("For admins: why skills were left out") }),
      },
    }),
    async ({ actor }) => {
      const { skills, problems } = await listSkills(places);
      const items = skills.map(({ name, description, origin }) => ({ name, description, origin }));
      return redact({ items, next: null, problems: actor.role === "admin" ? problems : [] });
    },
  );

  server.get(
    "/api/skills/:name",
    forViewers("Read a skill, or another of its files", {
      params,
      querystring: z.object({ file: z.string().optional() }),
      response: { 200: skill.extend({ text: z.string(), files: z.array(z.string()) }) },
    }),
    async ({ params, query: { file } }) => {
      const found = await findSkill(places, params.name);
      const { name, description, origin, body } = found;
      const text = file ? await readSkillFile(found, file) : body;
      return redact({ name, description, origin, text, files: await found.files() });
    },
  );
}
