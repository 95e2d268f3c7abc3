import { expect, it } from "vitest";
import { alert, alertSourceToml, fire } from "../support/alerts.ts";
import { restarter, restartTool } from "../support/approvals.ts";
import { describeInBrowser, openConsole, PHONE } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { gate } from "../support/gate.ts";

const HOSTILE = '<img src="https://evil.example/a.png"> <b>bold</b>';

describeInBrowser("the console's chat", () => {
  it("streams, stops, asks for approval, survives a reload and joins an incident", async () => {
    const [restart, rest] = [restartTool(), gate()];
    const room = await startDutyroom({
      toml: `${restart.toml}${alertSourceToml(["hook:ops"], "investigate = false")}
        [agents.dba]\ninstructions = "You look after databases."`,
      script(request) {
        const { lastUserText, toolResults, system } = request;
        if (lastUserText.includes("磁盘")) {
          if (toolResults.length === 0) return { toolCalls: [{ name: "incident_list" }] };
          return { text: `${HOSTILE} ![chart](https://evil.example/b.png) and so on`, holdAfterToolCalls: rest.opened };
        }
        if (lastUserText.endsWith("forever")) return { text: "To begin with, the first thing", cut: "stall" };
        if (lastUserText.includes("Who are you"))
          return system.includes("look after databases") ? "The DBA" : "The SRE";
        return restarter(request);
      },
    });
    const page = await openConsole(room, "/chat");
    const [message, log] = [page.getByLabel("Message"), page.getByRole("log")];
    const idle = () => page.getByRole("button", { name: "Send" }).waitFor();
    async function say(text: string) {
      await idle();
      await message.fill(text);
      await page.press("Send");
    }
    await page.shows("What would you like to know?");
    await page.loaded();

    // Chrome flags the Enter that picks a candidate, and Safari gives it a key code of its own.
    await message.fill("cipan");
    await expect.poll(() => page.getByRole("button", { name: "Send" }).isEnabled()).toBe(true);
    await message.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await message.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
    expect(await message.inputValue()).toBe("cipan");
    await message.fill("磁盘满了吗");
    await message.press("Enter");

    await page.shows(`${HOSTILE} [chart]`);
    await expect.poll(() => log.innerText()).toMatch(/^磁盘满了吗\s+incident_list.*Working…$/s);
    expect(await log.locator("img, b").count()).toBe(0);
    rest.open();

    await say("Think forever");
    await page.shows("To begin with");
    await page.press("Stop");
    await page.shows(/Stopped/);

    await say("Restart db");
    await page.shows(/Approve\s+Deny/);
    await idle();
    await page.expectAccessible();
    expect(restart.runs()).toEqual([]);
    await page.press("Approve");
    await page.shows("All is well now");
    expect(restart.runs()).toEqual(["db"]);

    await page.reload();
    await page.shows(/磁盘满了吗\s+incident_list.*<b>bold.*Think forever.*Restart db.*Approved.*All is well now/s);
    expect((await log.innerText()).match(/\[chart\]/g)).toHaveLength(1);

    await page.getByRole("link", { name: "New chat" }).click();
    await page.shows("What would you like to know?");
    await page.getByLabel("Agent").selectOption("dba");
    await say("Who are you?");
    await page.shows("The DBA");

    await fire(room, alert("DiskFull"));
    await page.getByRole("link", { name: /#1 DiskFull/ }).click();
    await page.shows("The incident");
    await say("Who are you, here?");
    await room.heard(({ text }) => text.includes("The SRE"));
    await room.ask("#1 Who are you, again?");
    await page.shows(/here\?\s+The SRE\s+alice.*again\?\s+The SRE/s);

    const { key } = await room.api("/api/keys", { name: "wall", role: "viewer" });
    const viewer = await openConsole(room, "/chat?incident=1", { key });
    await viewer.shows(/The SRE.*needs the operator role.*Your conversations\s+None/s);
    expect(await viewer.locator("main textarea, main button:visible").count()).toBe(0);
  });

  it("goes on answering while a phone is away, and can still be stopped after a reload", async () => {
    const rest = gate();
    const room = await startDutyroom({
      script: ({ lastUserText }) =>
        lastUserText.endsWith("forever")
          ? { text: "To begin with, the first thing", cut: "stall" }
          : { text: ["The disk ", "is nearly full"], holdAfterToolCalls: rest.opened },
    });
    const page = await openConsole(room, "/chat", PHONE);
    async function askAndLeave(question: string, firstWords: string) {
      await page.getByLabel("Message").fill(question);
      await page.press("Send");
      await page.shows(firstWords);
      await page.reload();
      await page.shows(/Working…/);
    }

    await askAndLeave("How is the disk?", "The disk");
    rest.open();
    await expect.poll(() => page.getByRole("log").innerText()).toMatch(/^How is the disk\?\s+The disk is nearly full$/);

    await askAndLeave("Think forever", "To begin with");
    await page.press("Stop");
    await page.shows(/nearly full.*Think forever.*Stopped/s);
    await page.getByRole("button", { name: "Send" }).waitFor();
  });
});
