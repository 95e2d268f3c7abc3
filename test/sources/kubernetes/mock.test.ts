import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../support/cleanup.ts";
import { KEY_BODY, keyPartsIn, passwordAcross } from "../../support/secrets.ts";
import { JAVA_TRACE, WRAPPERS } from "../../support/telemetry/wrappers.ts";
import { toolsOf } from "../call-tools.ts";
import { cluster } from "./api-server.ts";
import { ago, died, looping, meta, pod, unready } from "./objects.ts";

const template = (version, labels = {}) => ({
  metadata: { labels: { app: "cart", ...labels } },
  spec: {
    containers: [{ name: "app", image: `cart:${version}`, env: [{ name: "DB_PASSWORD", value: `hunter${version}` }] }],
  },
});
const revision = (number, more = {}) => ({ "deployment.kubernetes.io/revision": `${number}`, ...more });
const replicaSet = (number, minutes, annotations = {}) => ({
  metadata: meta(`cart-${number}`, {
    creationTimestamp: ago(minutes),
    annotations: revision(number, annotations),
    ownerReferences: [{ kind: "Deployment", name: "cart", uid: "cart" }],
  }),
  spec: { template: template(number, { "pod-template-hash": `h${number}` }) },
  status: {},
});
const release = (minutes = 5) => ({
  deployments: [
    {
      metadata: meta("cart", { generation: 7, annotations: revision(2) }),
      spec: { replicas: 2, template: template(2) },
      status: {},
    },
  ],
  replicasets: [
    replicaSet(1, 900),
    replicaSet(2, minutes, { "kubernetes.io/change-cause": "kubectl set env deploy/cart DB_PASSWORD=hunter2" }),
  ],
});

describe("reading", () => {
  it("names each troubled workload once, across pages, and leaves out the starting and the long recovered", async () => {
    const { call } = await cluster({
      pods: [
        pod("old", "a", died("OOMKilled", 300)),
        pod("new", "a", {}, unready, { creationTimestamp: ago(1) }),
        pod("cart", "a", looping),
        pod("cart", "b", looping),
        pod("search", "a", died("OOMKilled", 3)),
        pod("mail", "a", { state: { waiting: { reason: "ImagePullBackOff", message: "no such tag" } } }),
        pod("web", "a", {}, unready),
      ],
    });
    const { signs, said } = await call("k8s_pods");
    expect(signs.map(({ service, kind }) => `${service} ${kind}`)).toEqual([
      "cart crashing",
      "mail image_pull",
      "search memory",
      "web down",
    ]);
    expect(said).toMatch(/2 of 2 pods: app CrashLoopBackOff.*ImagePullBackOff: no such tag.*limit 256Mi/s);
    expect(await call("k8s_pods", { service: "old" })).toMatchObject({
      status: "ok",
      signs: [],
      examined: { services: ["old"] },
    });
    expect((await call("k8s_pods", { service: "nobody" })).status).toBe("empty");
  });

  it("stays within its namespaces, and blames a node only for what runs on it", async () => {
    const node = (name) => ({
      metadata: meta(name),
      spec: {},
      status: { conditions: [{ type: "DiskPressure", status: "True" }] },
    });
    const { call } = await cluster(
      {
        pods: [pod("cart", "a"), pod("bank", "a", looping, {}, { namespace: "vault" })],
        nodes: [node("cart-node"), node("bank-node")],
      },
      { namespaces: ["shop"] },
    );
    expect((await call("k8s_pods")).examined?.services).toEqual(["cart"]);
    expect((await call("k8s_nodes")).signs).toMatchObject([{ kind: "node", service: "cart-node" }]);
    expect(await call("k8s_logs", { namespace: "vault" })).toMatchObject({ status: "failed", fault: "arguments" });
  });

  it("adds up a workload's recent warnings, those of pods that are gone too", async () => {
    const event = (id, more) => ({
      metadata: meta(id),
      involvedObject: { kind: "Pod", name: `cart-7d9f8b6c5-${id}` },
      type: "Warning",
      reason: "BackOff",
      ...more,
    });
    const events = [
      event("bbbbb", { count: 3, lastTimestamp: ago(2) }),
      event("x2x4z", { lastTimestamp: null, series: { count: 4, lastObservedTime: ago(1) } }),
      event("ccccc", { count: 50, lastTimestamp: ago(55) }),
    ];
    const { call } = await cluster({ pods: [pod("cart", "bbbbb")], events });
    expect((await call("k8s_events", { service: "cart" })).said).toContain("BackOff on Pod shop/cart, 7×");
  });

  it("shows the error that a container died of above its chatter", async () => {
    const chatter = Array.from({ length: 50 }, (_, n) => `INFO served request ${n}\n`).join("");
    const { call } = await cluster({
      pods: [pod("web", "a"), pod("cart", "a", looping)],
      logs: { previous: `${chatter}FATAL no such table\n` },
    });
    expect((await call("k8s_logs")).said).toMatch(
      /^1 of 51 log lines are errors.*last restart.*1× like: FATAL.*50× like: INFO/s,
    );
  });

  it.each(Object.keys(WRAPPERS))("counts a stack trace as one error, also as %s wraps it", async (name) => {
    const lines = ["INFO served", "E0101 06:45:24.424 1 sync.go:147] lease lost", "ERROR failed", ...JAVA_TRACE];
    const previous = lines.flatMap((line) => WRAPPERS[name](line, Date.parse("2027-01-01T06:45:24Z"))).join("\n");
    const { call } = await cluster({ pods: [pod("cart", "a", looping)], logs: { previous } });
    expect((await call("k8s_logs")).said).toMatch(/^2 of 3 log lines are errors.*ERROR failed Caused by: java.net/s);
  });

  it.each([
    ["a password behind a colour", "\u001b[36mpassword \u001b[0m=hunter2"],
    [
      "a key that began before the lines that were read",
      KEY_BODY.slice(-3)
        .map((line) => `${ago(1)} ${line}`)
        .join("\n")
        .concat("\n-----END PRIVATE KEY-----"),
    ],
    ["one line of a key", `${ago(1)} ${KEY_BODY[3]}`],
  ])("masks %s in a container's log", async (_what, previous) => {
    const { call } = await cluster({ pods: [pod("cart", "a", looping)], logs: { previous } });
    const { said } = await call("k8s_logs");
    expect(said).toContain("[redacted]");
    expect(said).not.toContain("hunter");
    expect(keyPartsIn(said)).toEqual([]);
  });

  it("masks a secret before it shortens a container's line", async () => {
    const { call } = await cluster({ pods: [pod("cart", "a", looping)], logs: { previous: passwordAcross(300) } });
    expect((await call("k8s_logs")).said).toMatch(/like: .*app:\[redacted\]@db.*at the end: .*app:\[redacted\]@db/s);
  });

  it("reports a recent rollout with no environment value, and an old one as no sign", async () => {
    const { call, writes } = await cluster(release());
    const outcome = await call("k8s_rollout_history");
    expect(outcome.said).toContain("cart:1 → cart:2; env DB_PASSWORD");
    expect(JSON.stringify(outcome)).not.toContain("hunter");
    expect(outcome.signs).toMatchObject([{ kind: "deploy", service: "cart", since: ago(5), remedy: undefined }]);
    expect(writes).toEqual([]);
    expect(await (await cluster(release(200))).call("k8s_rollout_history")).toMatchObject({ status: "ok", signs: [] });
  });

  it("says that it could not look when the token is refused", async () => {
    const { call } = await cluster({}, { token: "stale" });
    expect((await call("k8s_pods")).said).toMatch(/Could not check.*401.*credentials under \[sources.prod\]/);
  });
});

describe("writing", () => {
  const cart = { namespace: "shop", name: "cart" };

  it("carries out the rollback that it proposed", async () => {
    const { call, patches } = await cluster(release(), { allow_writes: true });
    const remedy = (await call("k8s_rollout_history")).signs[0]?.remedy;
    expect((await call(remedy?.tool, remedy?.args)).said).toMatch(
      /was at revision 2 \(cart:2\).*revision 1 \(cart:1\)/,
    );
    expect(patches).toMatchObject([[{ op: "test", value: 7 }, { op: "replace" }, { op: "add" }]]);
  });

  it("does not undo an edit that came after the approval", async () => {
    const objects = release();
    for (const deployment of objects.deployments) deployment.spec.template = template(3);
    const { call, patches } = await cluster(objects, { allow_writes: true });
    expect((await call("k8s_rollback", { ...cart, from_revision: 2, to_revision: 1 })).said).toContain("left alone");
    expect(patches).toEqual([]);
  });

  it.each([
    ["unknown", "cut"],
    ["unknown", { status: 504 }],
    ["failed", { status: 403 }],
  ] as const)("is %s when a write meets %j", async (status, reply) => {
    const { call, server } = await cluster(release(), { allow_writes: true });
    server.answerNext(/scale$/, { body: { spec: { replicas: 2 } } });
    server.answerNext(/scale$/, reply);
    expect((await call("k8s_scale", { ...cart, replicas: 5 })).status).toBe(status);
  });

  it("writes only to a cluster that is named and allows it", async () => {
    const { settings } = await cluster(release());
    const { call } = toolsOf({ prod: settings, staging: { ...settings, allow_writes: true } });
    await expect(call("k8s_scale", { ...cart, replicas: 5 })).rejects.toThrow("source");
    await expect(call("k8s_scale", { ...cart, replicas: 5, source: "prod" })).rejects.toThrow("source");
    await expect(call("k8s_scale", { ...cart, replicas: 5, source: "staging", name: "a/b" })).rejects.toThrow(
      "Kubernetes name",
    );
    expect((await call("k8s_scale", { ...cart, replicas: 5, source: "staging" })).said).toContain(
      "were 2 and are now set to 5",
    );
  });
});

describe("signing in", () => {
  it.each([
    ["{token: k8s-token}", "No pod is in trouble"],
    ["{auth-provider: {name: gcp}}", "Give it an exec plugin"],
    ["{token: k8s-token", "not a complete kubeconfig"],
  ])("with the kubeconfig user %s says: %s", async (user, words) => {
    const { server } = await cluster({ pods: [pod("cart", "a")] });
    const kubeconfig = join(tempDir(), "config");
    const context = "current-context: c\ncontexts: [{name: c, context: {cluster: k, user: u}}]";
    writeFileSync(
      kubeconfig,
      `${context}\nclusters: [{name: k, cluster: {server: "${server.url}"}}]\nusers: [{name: u, user: ${user}}]`,
    );
    const { said } = await toolsOf({ prod: { type: "kubernetes", kubeconfig } }).call("k8s_pods");
    expect(said).toContain(words);
    expect(said).not.toContain("k8s-token");
  });

  it("never assumes a cluster", async () => {
    expect(() => toolsOf({ prod: { type: "kubernetes" } })).toThrow("exactly one of");
    expect(() => toolsOf({ prod: { type: "kubernetes", kubeconfig: "k", allow_writes: true } })).toThrow(
      "another cluster",
    );
    vi.stubEnv("KUBERNETES_SERVICE_HOST", "");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await toolsOf({ prod: { type: "kubernetes", in_cluster: true } }).call("k8s_pods")).said).toContain(
      "not running in a pod",
    );
  });
});
