import { expect, it } from "vitest";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { CLIENT_SECRET, startIdentityProvider } from "../support/identity-provider.ts";

const ACCOUNTS = {
  "u#1": { name: "Olga", groups: ["staff", "sre"] },
  u2: { preferred_username: "root", groups: "staff" },
  u3: { name: "Guest", groups: ["sales"] },
};

describeInBrowser("signing in to the console", () => {
  it("takes a key, a link or single sign-on, and leads to the page that was asked for", async () => {
    const provider = await startIdentityProvider(ACCOUNTS);
    const room = await startDutyroom({
      toml: `[oidc.corp]
        issuer = "${provider.issuer}"
        client_id = "dutyroom"
        client_secret = "${CLIENT_SECRET}"
        label = "Corp ID"
        person_claim = "preferred_username"
        roles = { operator = ["sre"], viewer = ["staff"] }`,
    });
    provider.register(`${room.app.url}/auth/oidc/corp/callback`);
    const page = await openConsole(room, "/approvals?state=denied", { key: null });
    const me = async () => (await page.request.get("/api/me")).json();

    await page.getByRole("link", { name: "Continue with Corp ID" }).click();
    await page.locator("[name=login]").fill("u#1");
    await page.keyboard.press("Enter");
    await page.waitForURL("/approvals?state=denied");
    await page.shows("No such requests");
    expect(await me()).toMatchObject({ id: "oidc:corp:u%231", name: "Olga", role: "operator" });
    expect(await page.evaluate("document.cookie")).not.toContain("dutyroom");

    await page.press("Sign out");
    await page.waitForURL("/");
    await page.getByLabel("API key").fill("wrong");
    await page.press("Sign in");
    await page.shows("This key is unknown");
    await page.expectAccessible();
    const { id, key } = await room.api("/api/keys", { name: "ada", role: "admin" });
    await page.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
    await page.shows("All quiet");
    await room.app.keys.revoke(id, await me());
    room.clock.advance("5s");
    await page.shows("Sign in to Dutyroom");

    await page.goto((await room.api("/api/sign-ins/links", {})).url);
    await page.press("Sign in");
    await page.waitForURL("/");
    await page.shows("All quiet");
    await page.goto("about:blank");

    /** The same way without a page, perhaps with the provider's request changed. Returns where it ends. */
    async function signOn(login: string, change: Record<string, string> = {}, next = "/") {
      await page.context().clearCookies();
      const begun = await page.request.get("/auth/oidc/corp", { params: { next }, maxRedirects: 0 });
      const asking = new URL(begun.headers().location ?? "");
      for (const [name, value] of Object.entries(change)) asking.searchParams.set(name, value);
      const form = await page.request.get(asking.href);
      const ended = await page.request.get(form.url(), { params: { login }, headers: { accept: "text/html" } });
      return ended.url().replace(room.app.url ?? "", "");
    }
    expect(await signOn("u2", {}, `/${room.app.url?.replace("http:/", "")}/board`)).toBe("/");
    expect(await me()).toMatchObject({ id: "person:root", role: "viewer" });
    room.clock.advance("12h");
    expect(await me()).toMatchObject({ error: { code: "signed_out" } });

    expect(await signOn("u3")).toBe("/sign-in?problem=no_role");
    expect(await signOn("nobody")).toBe("/sign-in?problem=failed");
    for (const name of ["state", "nonce", "code_challenge"]) {
      expect(await signOn("u2", { [name]: "x".repeat(43) }), name).toBe("/sign-in?problem=failed");
      expect(await me()).toHaveProperty("error");
    }
    const redirectOf = async (path: string) => (await page.request.get(path, { maxRedirects: 0 })).headers().location;
    expect(await redirectOf("/auth/oidc/corp/callback?code=1&state=2")).toBe("/sign-in?problem=expired");
    await provider.stop();
    await page.goto("/auth/oidc/corp");
    await page.shows("The sign-on provider cannot be reached");

    const audited = (await room.api("/api/audit")).items.filter(({ details }) => details.provider === "corp");
    expect(audited.map(({ action, actor }) => `${actor.name} ${action}`).sort()).toEqual([
      "Guest console.sign_in_refused",
      "Olga console.signed_in",
      "root console.signed_in",
    ]);
  });
});
