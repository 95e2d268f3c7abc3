import { AxeBuilder } from "@axe-core/playwright";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, expect } from "vitest";
import { tidyAfterTest } from "./cleanup.ts";
import { ADMIN_TOKEN, type Dutyroom } from "./dutyroom.ts";
import { requireProgram } from "./programs.ts";
import { describeWith } from "./servers.ts";

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
const DESKTOP = { viewport: { width: 1360, height: 860 } };

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** On a phone a dialog is transparent while it waits for the keyboard, which here never comes. */
const NOT_READY = "[aria-busy=true], [style*='opacity: 0']:has([role=dialog])";

const launchBrowser = () => chromium.launch({ executablePath: requireProgram("chromium"), args: QUIET });

let browser: Promise<Browser> | undefined;

/** A suite whose tests share one Chromium. */
export function describeInBrowser(name: string, suite: () => void) {
  describeWith(["chromium"], name, () => {
    afterAll(async () => {
      await (await browser)?.close();
      browser = undefined;
    });
    suite();
  });
}

/**
 * The console in a browser profile of its own, signed in with `key`, or signed out when that is null. The test fails
 * if the page throws, breaks its Content-Security-Policy, or asks another host for anything.
 */
export async function openConsole(
  room: Dutyroom,
  path = "/",
  { key = ADMIN_TOKEN, ...options }: BrowserContextOptions & { key?: string | null } = {},
) {
  browser ??= launchBrowser();
  const usual = {
    ...DESKTOP,
    baseURL: room.app.url,
    locale: "en-GB",
    timezoneId: "UTC",
    reducedMotion: "reduce",
  } as const;
  const context = await (await browser).newContext({ ...usual, ...options });
  if (key) {
    const signIn = { headers: { "x-dutyroom-console": "1" }, data: { key }, failOnStatusCode: true };
    await context.request.post("/auth/sign-in", signIn);
  }
  const page = await context.newPage();
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
  page.on("request", (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && problems.push(request.url()));
  tidyAfterTest(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });

  const loaded = async () => {
    await page.locator("h1").waitFor();
    await expect.poll(() => page.locator(NOT_READY).count()).toBe(0);
  };
  await page.goto(path);
  return Object.assign(page, {
    /** Waits until the page has its heading and nothing on it is loading. */
    loaded,
    /** Waits for text in the page's main part. */
    shows: (text: string | RegExp) => expect.poll(() => page.locator("main").innerText()).toMatch(text),
    press: (name: string | RegExp) => page.getByRole("button", { name, exact: true }).last().click(),
    async expectAccessible() {
      await loaded();
      const { violations } = await new AxeBuilder({ page })
        .setLegacyMode()
        .options({ resultTypes: ["violations"] })
        .analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
    },
  });
}
