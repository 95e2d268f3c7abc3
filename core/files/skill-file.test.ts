import { expect, it } from "vitest";
import { parseSkillFile } from "./skill-file.ts";

const skillWith = (front: string, name = "disk") => parseSkillFile(`---\n${front}\n---\nLook at df.\n`, name);

it.each([
  ["a colon in its description", "name: disk\ndescription: Use when: a disk is full", "Use when: a disk is full"],
  ["hints in brackets", "name: disk\ndescription: Full disks\nargument-hint: [a] [b]", "Full disks"],
  ["a description in brackets", "description: [beta] Full disks", "[beta] Full disks"],
  ["a description that begins with a quote", 'description: "No space" errors', '"No space" errors'],
  ["a description that looks like a table", "description:\n  Triggers: full disk", "Triggers: full disk"],
  ["a folded description beside a bad line", "description: >\n  Full\n  disks\nargument-hint: [a] [b]", "Full disks"],
  ["another name than its folder's", "name: Disk Doctor\ndescription: Full disks", "Full disks"],
  ["no description", "name: disk", "Look at df."],
])("loads a skill with %s", (_, front, description) => {
  expect(skillWith(front)).toMatchObject({ head: { name: "disk", description }, body: "Look at df." });
});

it("shortens a long description", () => {
  const { description } = skillWith(`description: ${"Full disks. ".repeat(200)}`).head;
  expect(description).toMatch(/^Full disks\..{900,1013}$/);
});

it("refuses a head that is never closed, and a name that cannot be typed", () => {
  expect(() => parseSkillFile("---\ndescription: Full disks\nLook.", "disk")).toThrow("between two lines of ---");
  expect(() => skillWith("description: Full disks", "my disk")).toThrow("Rename its folder");
});
