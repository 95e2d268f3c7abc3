import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";
import { toolsOf } from "../call-tools.ts";
import { cluster } from "./api-server.ts";
import { pod } from "./objects.ts";

afterEach(() => vi.unstubAllEnvs());

const HEALTHY = "No pod is in trouble";
const credential = (token, more = "") =>
  `echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"${token}"${more}}}'`;

/** The file has the shape that `aws eks update-kubeconfig` writes. The plugin knows the number of its run as $run. */
async function signingInWith(script, { exec = {}, table = {}, entry = {} } = {}) {
  const { server } = await cluster({ pods: [pod("cart", "a")] });
  const folder = tempDir();
  const [kubeconfig, journal] = [join(folder, "config"), join(folder, "journal")];
  mkdirSync(join(folder, "bin"));
  const note = `echo "$* $AWS_PROFILE $AWS_REGION $DUTYROOM_ADMIN_TOKEN $KUBERNETES_EXEC_INFO" >> '${journal}'`;
  writeFileSync(join(folder, "bin/plugin"), `#!/bin/sh\n${note}\nrun=$(($(wc -l < '${journal}')))\n${script}`, {
    mode: 0o755,
  });
  const plugin = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "./bin/plugin", env: null, ...exec };
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      "current-context": "prod",
      contexts: [{ name: "prod", context: { cluster: "prod", user: "prod" } }],
      clusters: [{ name: "prod", cluster: { server: server.url, ...entry } }],
      users: [{ name: "prod", user: { exec: plugin } }],
    }),
  );
  const { call } = toolsOf({ prod: { type: "kubernetes", kubeconfig, ...table } });
  const runs = () => readFileSync(journal, "utf8").trim().split("\n");
  return { server, runs, look: async () => (await call("k8s_pods")).said };
}

it("runs the plugin as kubectl would, once for many calls, and without Dutyroom's own variables", async () => {
  vi.stubEnv("AWS_REGION", "eu-west-1");
  vi.stubEnv("DUTYROOM_ADMIN_TOKEN", "not-for-plugins");
  const exec = { args: ["eks", "get-token"], env: [{ name: "AWS_PROFILE", value: "ops" }], provideClusterInfo: true };
  const { server, runs, look } = await signingInWith(credential("k8s-token"), { exec });
  for (const said of [...(await Promise.all([look(), look()])), await look()]) expect(said).toContain(HEALTHY);
  const spec = { interactive: false, cluster: { server: server.url } };
  const info = { apiVersion: "client.authentication.k8s.io/v1beta1", kind: "ExecCredential", spec };
  expect(runs()).toEqual([`eks get-token ops eu-west-1  ${JSON.stringify(info)}`]);
});

it.each([
  ["2020-01-01T00:00:00Z", 2],
  ["2999-01-01T00:00:00Z", 1],
])("asks for a token that expires at %s %i times in two looks", async (expiry, times) => {
  const { runs, look } = await signingInWith(credential("k8s-token", `,"expirationTimestamp":"${expiry}"`));
  expect([await look(), await look()]).toEqual([expect.stringContaining(HEALTHY), expect.stringContaining(HEALTHY)]);
  expect(runs()).toHaveLength(times);
});

it("signs in again when the server refuses the token", async () => {
  const { runs, look } = await signingInWith(
    `if [ $run = 1 ]; then ${credential("revoked")}; else ${credential("k8s-token")}; fi`,
  );
  expect(await look()).toContain(HEALTHY);
  expect(runs()).toHaveLength(2);
});

it("signs in with a plugin's client certificate", async () => {
  const cwd = tempDir();
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=ops -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", request.split(" "), { cwd, stdio: "ignore" });
  const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(cwd, name), "utf8"));
  const items = [pod("cart", "a")];
  const server = createServer({ cert, key, ca: cert, requestCert: true }, ({ url }, response) =>
    response.end(JSON.stringify({ metadata: {}, items: url?.includes("/pods") ? items : [] })),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  tidyAfterTest(async () => void server.close());
  const entry = {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    "certificate-authority-data": btoa(cert),
  };
  const status = { clientCertificateData: cert, clientKeyData: key };
  const withCertificate = await signingInWith(`printf %s '${JSON.stringify({ status })}'`, { entry });
  expect(await withCertificate.look()).toContain(HEALTHY);
  expect(await (await signingInWith(credential("k8s-token"), { entry })).look()).toMatch(/^Could not check/);
});

it("says why a plugin failed, and tries it again next time", async () => {
  const { look } = await signingInWith(
    `[ $run = 1 ] && echo "The SSO session has expired" >&2 && exit 255\n${credential("k8s-token")}`,
  );
  expect(await look()).toMatch(/^Could not check: .*failed: The SSO session has expired Check that kubectl works/);
  expect(await look()).toContain(HEALTHY);
});

it.each([
  [
    "is missing",
    "",
    { exec: { command: "no-such-plugin", installHint: "Install\nthe SDK." } },
    /not found.*Install the SDK/,
  ],
  ["hangs", "sleep 60", { table: { timeout: "1s" } }, /no answer within 1s/],
  ["prints a bare token", "echo k8s-token", {}, /printed no ExecCredential/],
  ["wants a terminal", "", { exec: { interactiveMode: "Always" } }, /needs a person at a terminal/],
])("does not say that all is well when the plugin %s", async (_, script, options, words) => {
  const said = await (await signingInWith(script, options)).look();
  expect(said).toMatch(words);
  expect(said).toMatch(/^Could not check/);
  expect(said).not.toContain("k8s-token");
});
