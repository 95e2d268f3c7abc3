import { expect, it } from "vitest";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene from "./scenes/learning.ts";
import plugins, { release } from "./scenes/plugins.ts";

describeInBrowser("the learning area", () => {
  it("lets an admin review lessons, read skills, keep notes and manage plugins", async () => {
    const room = await startDutyroom({ toml: `${scene.plan().toml}\n${plugins.plan().toml}` });
    await scene.fill(room);
    const page = await openConsole(room, "/learning");
    const go = (name: string | RegExp) => page.locator("main").getByRole("link", { name, exact: true }).first().click();

    await page.shows(/To review.*v1 → v2.*All lessons/s);
    await go(/^learned-/);
    await page.shows("Version 2, compared with version 1");
    expect(await page.locator("del").allInnerTexts()).toEqual([expect.stringContaining('says = "pool exhausted"')]);
    expect(await page.locator("ins").allInnerTexts()).toEqual([expect.stringContaining("no database connection")]);
    await page.expectAccessible();
    await page.press("Approve v2");
    await page.shows(/Version 2\s+In force/);
    await go(/^Version 1/);
    await page.press("Roll back to v1");
    await page.shows(/Version 1\s+In force/);
    await page.press("Archive");
    await page.shows("Archived");
    await page.press("Restore");
    await page.getByRole("button", { name: "Archive" }).waitFor();

    await page.press("Propose an edit");
    const playbook = page.getByRole("textbox", { name: "Playbook" });
    const inForce = await playbook.inputValue();
    await playbook.fill(`approve = true\n${inForce}`);
    await page.press("Propose an edit");
    await page.getByRole("alert").getByText('unknown key "approve"').waitFor();
    await playbook.fill(inForce.replace("pool exhausted", "a guess"));
    await page.press("Propose an edit");
    await page.press("Reject");
    await page.shows(/Version 3\s+Not approved/);
    expect(await room.api("/api/lessons/1")).toMatchObject({ activeVersion: 1, proposedVersion: null });

    await go("Lessons");
    await page.shows("Nothing waits for review");
    await go("Skills");
    await page.shows("Built in");
    await go(/^learned-/);
    await page.shows("restart the instance");

    await go("Skills");
    await go("Memory");
    await room.ask("/remember Deploys freeze on Fridays.");
    await page.shows("Deploys freeze on Fridays.");
    const note = page.getByRole("textbox", { name: "Note" });
    await page.press("Add a note");
    await note.fill("<b>Short</b> answers");
    await page.press("Add a note");
    await page.shows(/Your own notes.*<b>Short<\/b> answers/s);
    await page.press("Edit");
    await note.fill("Long answers");
    await page.press("Edit");
    await page.shows(/Long answers\s+M4 · edited by admin/);
    await page.press("Forget");
    await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
    await expect.poll(() => room.api("/api/memory")).toHaveProperty("items.length", 3);

    const confirm = async (name: string) => {
      await page.press(name);
      await page.getByRole("dialog").getByRole("button", { name }).click();
    };
    const plugin = () => room.api("/api/plugins/change-freeze");
    await go("Plugins");
    await page.shows(/No plugin is installed.*cost-report.*neither a folder nor a git repository/s);
    await page.getByRole("row", { name: "change-freeze" }).getByRole("button", { name: "Install" }).click();
    await page.shows(/What it would run.*PreToolUse.*sh check\.sh freeze\.flag.*All its files.*Release 1\.0\.0/s);
    expect(await plugin()).toMatchObject({ state: "waiting" });
    await confirm("Agree and enable");
    await page.shows(/Enabled.*What it runs/s);

    release("1.1.0", "sh check.sh holidays.flag");
    await page.press("Check for an update");
    await page.shows(/Update to review.*New\s+sh check\.sh holidays\.flag.*−\s+# Release 1\.0\.0/s);
    expect(await plugin()).toMatchObject({ state: "enabled", current: { version: "1.0.0" } });
    await confirm("Agree and enable");
    await expect.poll(plugin).toMatchObject({ current: { version: "1.1.0" }, pending: null });
    await page.press("Disable");
    await page.shows(/Disabled.*What it would run/s);
    await confirm("Remove");
    await page.shows("No plugin is installed");

    await page.press("Install from a source");
    await page.getByRole("textbox", { name: "Source" }).fill(release("2.0.0", "true"));
    await page.press("Install from a source");
    await page.shows(/What it would run.*Release 2\.0\.0/s);
  });
});
