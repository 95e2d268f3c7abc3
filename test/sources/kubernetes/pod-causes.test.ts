import { describe, expect, it } from "vitest";
import { createRedactor } from "../../../core/redact/redact.ts";
import { cluster } from "./api-server.ts";
import { ago, died, eventOn, looping, pod, unready, waiting, withSpec } from "./objects.ts";

/** Masked as the guard masks them, which must leave the names of Secrets and their keys. */
async function signsOf(objects) {
  const { signs } = await (await cluster(objects)).call("k8s_pods");
  return createRedactor([])
    .redact(signs)
    .map(({ kind, service, says }) => `${service} ${kind}: ${says.en.replace(/^.*? pods: /, "")}`);
}
const one = (words) => [expect.stringContaining(words)];

describe("a pod that cannot be scheduled", () => {
  const CONTROL_PLANE = "1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }";
  const pending = (message, reason = "Unschedulable") => ({
    ...withSpec(pod("cart", "a"), { nodeName: undefined, nodeSelector: { disk: "ssd" } }),
    status: {
      phase: "Pending",
      conditions: [{ type: "PodScheduled", status: "False", reason, message, lastTransitionTime: ago(3) }],
    },
  });

  it.each([
    [
      `${CONTROL_PLANE}, 2 node(s) didn't match Pod's node affinity/selector`,
      "(node selector or affinity): nodeSelector disk=ssd",
    ],
    ["3 node(s) didn't match node selector", "(node selector or affinity)"],
    [
      "3 node(s) had untolerated taint {dedicated: gpu}",
      "(taint): 0/3 nodes are available: 3 node(s) had untolerated taint {dedicated: gpu}",
    ],
    ["3 node(s) had untolerated taint(s)", "(taint)"],
    [CONTROL_PLANE, "(taint)"],
    [`${CONTROL_PLANE}, 2 Insufficient memory`, "(resources)"],
    ["1 Insufficient nvidia.com/gpu, 2 node(s) had untolerated taint(s)", "(resources; taint)"],
    ["pod has unbound immediate PersistentVolumeClaims", "(volume)"],
    ['persistentvolumeclaim "data" not found', "(volume)"],
    [
      "1 node(s) had taint {node-role.kubernetes.io/master: }, that the pod didn't tolerate, 2 node(s) had volume node affinity conflict",
      "(volume)",
    ],
    ["3 node(s) didn't match pod anti-affinity rules", "(pod affinity or spread)"],
    ["3 node(s) were unschedulable", "(cordoned nodes)"],
  ])("for %s says %s", async (reasons, words) => {
    const preemption = "preemption: 0/3 nodes are available: 3 node(s) didn't match pod topology spread constraints.";
    const pods = [pending(`0/3 nodes are available: ${reasons}. ${preemption}`)];
    expect(await signsOf({ pods })).toEqual(one(`cart unschedulable: cannot be scheduled ${words}`));
  });

  it("is no fault while a queue holds it back", async () => {
    const gated = pending("Scheduling is blocked due to non-empty scheduling gates", "SchedulingGated");
    expect(await signsOf({ pods: [gated] })).toEqual([]);
  });
});

describe("an image that cannot be pulled", () => {
  const image = "registry.example.com/shop/denied-orders:2.4";
  const pulling = withSpec(waiting("cart", "ImagePullBackOff", `Back-off pulling image "${image}"`), {
    containers: [{ name: "app", image }],
  });

  it.each([
    [`${image}: not found`, "no such image or tag"],
    [
      "pull access denied, repository does not exist or may require authorization: server message: insufficient_scope",
      "it does not exist, or needs a login",
    ],
    [
      "failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized",
      "the registry refuses access",
    ],
    [
      "429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit",
      "pulls are rate-limited",
    ],
    ["failed to do request: dial tcp: lookup registry.example.com: no such host", "the registry cannot be reached"],
  ])("with %s says that %s", async (error, words) => {
    const message = `Failed to pull image "${image}": failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${error}`;
    const signs = await signsOf({ pods: [pulling], events: [eventOn(pulling, "Failed", message)] });
    expect(signs).toEqual(one(`cart image_pull: cannot pull ${image}: ${words}`));
  });

  it("is named when its events have expired", async () => {
    expect(await signsOf({ pods: [pulling] })).toEqual(one(`cart image_pull: cannot pull ${image} (ImagePullBackOff`));
  });
});

describe("missing configuration", () => {
  it.each([
    ['configmap "cart-settings" not found', "ConfigMap cart-settings does not exist"],
    ['secret "cart-db" not found', "Secret cart-db does not exist"],
    ["couldn't find key password in Secret shop/cart-db", "Secret shop/cart-db has no key password"],
    ["couldn't find key LOG_LEVEL in ConfigMap shop/settings", "ConfigMap shop/settings has no key LOG_LEVEL"],
  ])("for the environment, %s, is named", async (message, words) => {
    const pods = [waiting("cart", "CreateContainerConfigError", message)];
    expect(await signsOf({ pods })).toEqual([`cart missing_config: ${words}`]);
  });

  it.each([
    ['configmap "cart-settings" not found', "missing_config: ConfigMap cart-settings does not exist"],
    ['secret "cart-tls" not found', "missing_config: Secret cart-tls does not exist"],
    ["references non-existent secret key: tls.crt", "missing_config: Secret cart-tls has no key tls.crt"],
    ["mount failed: exit status 32", "down: cannot mount a volume"],
  ])("for a volume, %s, is named", async (why, words) => {
    const volumes = [{ name: "files", secret: { secretName: "cart-tls" } }];
    const stuck = withSpec(waiting("cart", "ContainerCreating"), { volumes });
    const events = [
      eventOn(stuck, "FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition"),
      eventOn(stuck, "FailedMount", `MountVolume.SetUp failed for volume "files" : ${why}`),
    ];
    expect(await signsOf({ pods: [stuck], events })).toEqual(one(`cart ${words}`));
  });

  it("is not blamed for another error in a container's settings", async () => {
    const pods = [
      waiting("cart", "CreateContainerConfigError", "container has runAsNonRoot and image will run as root"),
    ];
    expect(await signsOf({ pods })).toEqual(one("cart down: app cannot start"));
  });
});

describe("a probe", () => {
  const failed = (probe, target, more = {}) =>
    eventOn(target, "Unhealthy", `${probe} probe failed: HTTP probe failed with statuscode: 503`, more);
  const notReady = pod("cart", "a", { ready: false }, unready);

  it("that keeps a pod from being ready is named with its error", async () => {
    expect(await signsOf({ pods: [notReady], events: [failed("Readiness", notReady)] })).toEqual(
      one("readiness probe: HTTP probe failed with statuscode: 503"),
    );
  });

  it("that kills a container is blamed in place of a crash", async () => {
    const killed = pod("cart", "a", looping, unready);
    const kill = eventOn(killed, "Killing", "Container app failed liveness probe, will be restarted", {
      type: "Normal",
    });
    expect(await signsOf({ pods: [killed], events: [failed("Liveness", killed), kill] })).toEqual([
      "cart probe: app is killed by its liveness probe (restarts: 4): HTTP probe failed with statuscode: 503",
    ]);
  });

  it("is not blamed when the container died by itself", async () => {
    const lastState = { terminated: { reason: "Error", exitCode: 1, finishedAt: ago(1) } };
    const pods = [pod("cart", "a", { ...looping, lastState }), pod("search", "a", died("OOMKilled", 1))];
    const signs = await signsOf({ pods, events: pods.map((target) => failed("Liveness", target)) });
    expect(signs).toEqual([...one("cart crashing"), ...one("search memory")]);
  });

  it("is not blamed for a failure that has passed, or that of an earlier pod of the same name", async () => {
    const [well, former] = [pod("web", "a"), { metadata: { ...notReady.metadata, uid: "former" } }];
    const events = [
      failed("Readiness", well),
      failed("Readiness", former),
      failed("Readiness", notReady, { lastTimestamp: ago(40) }),
    ];
    expect(await signsOf({ pods: [well, notReady], events })).toEqual(one("cart down: not ready"));
  });
});
