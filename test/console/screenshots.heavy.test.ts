import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { describeInBrowser, openConsole, PHONE } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import type { Scene } from "./scenes/scene.ts";

const LOOKS = {
  "light-en": { colorScheme: "light" },
  "dark-zh": { colorScheme: "dark", locale: "zh-CN" },
  "phone-dark-en": { ...PHONE, colorScheme: "dark" },
  "phone-light-zh": { ...PHONE, colorScheme: "light", locale: "zh-CN" },
} as const;

const only = (variable: string, name: string) => process.env[variable]?.split(",").includes(name) ?? true;

const scenes = readdirSync(new URL("scenes", import.meta.url))
  .map((file) => file.replace(".ts", ""))
  .filter((name) => name !== "scene" && only("SCENE", name));

const IN_README = "incidents-incident-light-en";

// Writes screenshots/SCENE-VIEW-LOOK.png, and docs/console.png for the README. SCENE,
// VIEW and LOOK in the environment narrow it.
describeInBrowser("every view of the console", () => {
  it.each(scenes)("fits the screen and is accessible in each look: %s", { timeout: 400_000 }, async (name) => {
    const scene: Scene = (await import(`./scenes/${name}.ts`)).default;
    const room = await startDutyroom(await scene.plan());
    const views = Object.entries(await scene.fill(room)).filter(([view]) => only("VIEW", view));

    for (const [look, options] of Object.entries(LOOKS).filter(([look]) => only("LOOK", look))) {
      const page = await openConsole(room, "/", options);
      const failures: string[] = [];
      page.on("response", (response) => response.status() >= 500 && failures.push(response.url()));
      for (const [view, how] of views) {
        const { path, act } = typeof how === "string" ? { path: how, act: undefined } : how;
        await page.goto(path);
        await page.loaded();
        await act?.(page);
        await page.loaded();
        const picture = `${name}-${view}-${look}`;
        await page.screenshot({ path: `screenshots/${picture}.png`, fullPage: !act });
        if (picture === IN_README) await page.screenshot({ path: "docs/console.png" });
        const width = await page.evaluate("document.documentElement.scrollWidth");
        expect.soft(width, `${view}, ${look}`).toBeLessThanOrEqual(page.viewportSize()?.width ?? 0);
        await page.expectAccessible();
      }
      expect.soft(failures, look).toEqual([]);
      await page.close();
    }
  });
});
