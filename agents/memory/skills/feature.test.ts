import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { fromPackageRoot } from "../../../core/db/package-root.ts";
import { tempDir } from "../../../test/support/cleanup.ts";
import { startDutyroom } from "../../../test/support/dutyroom.ts";
import { skillsIn } from "./folders.ts";

it("ships skills that name only real tools and arguments", async () => {
  const callsIn = (text: string) =>
    [...text.matchAll(/`(\w+)\(([^)]*)\)`/g)].map(([, tool, args]) => [tool, args.match(/\w+/g) ?? []] as const);
  const real = new Map<string, string[]>(callsIn(readFileSync(fromPackageRoot("docs/tool-reference.md"), "utf8")));
  const skills = await skillsIn(fromPackageRoot("skills"), "built-in")();
  expect(skills).toHaveLength(11);
  for (const skill of skills) {
    if ("problem" in skill) throw new Error(skill.problem);
    const calls = callsIn(skill.body);
    expect(calls.length).toBeGreaterThan(3);
    expect(
      calls.filter(([tool, args]) => !real.has(tool) || args.some((arg) => !real.get(tool).includes(arg))),
    ).toEqual([]);
  }
});

it("offers descriptions, loads a body or a file on demand, and keeps to the skill's folder", async () => {
  const root = tempDir();
  function write(path: string, text: string) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const room = await startDutyroom({
    toml: `[skills]\nfolders = ['${root}']`,
    script: ({ toolResults }) => toolResults[0] ?? { toolCalls: [{ name: "load_skill", args: { name: "queues" } }] },
  });
  write(
    "queues/SKILL.md",
    "\uFEFF---\r\nname: queues\r\ndescription: >\r\n  When a queue\r\n  backs up.\r\n---\r\nDrain it slowly.",
  );
  write("queues/references/limits.md", "At most ten a second.");
  write("high-cpu/SKILL.md", "---\nname: high-cpu\ndescription: Our own way.\n---\nCall Bob.");
  write("broken/SKILL.md", "---\nname: Broken\n---");
  write("private.txt", "Not a skill's.");
  symlinkSync(join(root, "private.txt"), join(root, "queues/link.txt"));
  symlinkSync(root, join(root, "queues/up"));

  expect((await room.ask("The queue is long")).text).toMatch(
    /Drain it slowly\.\s+Its other files: references\/limits\.md$/m,
  );
  const prompt = JSON.stringify(room.model.requests[0]);
  for (const line of ["queues: When a queue backs up.", "high-cpu: Our own way.", "full-gc: Full GCs"])
    expect(prompt).toContain(line);
  expect(prompt).not.toMatch(/Drain it|Call Bob|heap dump/);

  const load = async (file: string) => (await room.ask(`/run load_skill name=queues file=${file}`)).text;
  expect(await load("./references/limits.md")).toContain("At most ten a second.");
  for (const path of ["../private.txt", join(root, "private.txt"), "link.txt", "up/private.txt"]) {
    expect(await load(path)).toContain("no such file");
  }
  expect((await room.api("/api/skills")).problems).toEqual([
    expect.stringMatching(/broken.SKILL\.md: description: must/s),
  ]);
  expect(await room.api("/api/skills/queues")).toMatchObject({ origin: "shared", text: "Drain it slowly." });
});
